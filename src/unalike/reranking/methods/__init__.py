"""The re-ranking methods, by name. Each is a named tuple of the fields of `tradeoff.Settings`."""

from typing import Any, Literal, NamedTuple

from unalike.reranking.methods.calibrated import Calibrated
from unalike.reranking.methods.cover import Cover
from unalike.reranking.methods.dpp import Dpp
from unalike.reranking.methods.ecdf import Ecdf
from unalike.reranking.methods.mmr import Mmr
from unalike.reranking.methods.msd import Msd
from unalike.reranking.methods.ssd import Ssd
from unalike.reranking.methods.xquad import Xquad


class Method(NamedTuple):
    chooser: Any
    needs: Literal["gains", "distances", "genres"]
    most_candidates: int = 0  # Where memory grows faster than their number.


METHODS = {
    "ecdf": Method(Ecdf, "gains"),
    "mmr": Method(Mmr, "distances"),
    "msd": Method(Msd, "distances"),
    "dpp": Method(Dpp, "distances"),
    "ssd": Method(Ssd, "distances"),
    "cover": Method(Cover, "distances", most_candidates=20_000),
    "xquad": Method(Xquad, "genres"),
    "calibrated": Method(Calibrated, "genres"),
}
