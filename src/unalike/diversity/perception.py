"""A perception model: the weights that people were found to give the metrics, and its file."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from unalike.errors import UnalikeError
from unalike.runtime.files import PathLike, staged
from unalike.tables.delimited import decode
from unalike.tables.unpacking import read_settings

FORMAT = 1
_KIND = "unalike perception model"


@dataclass(frozen=True)
class PerceptionModel:
    """A list's perceived diversity is Σ weight · value / deviation, over the metrics."""

    weights: dict[str, float]
    deviations: dict[
        str, float
    ]  # Of each metric's difference between two lists that were compared.
    name: str = "perceived"
    simulated: bool = False  # Whether bots gave the answers.
    pool_size: int | None = None  # Alpha meant what it did among so many candidates.
    evidence: dict[str, Any] = field(default_factory=dict)  # How it was learnt, for the reader.

    def __post_init__(self) -> None:
        if not self.weights or self.weights.keys() != self.deviations.keys():
            raise ValueError("`weights` and `deviations` must name the same metrics")
        numbers = [*self.weights.values(), *self.deviations.values()]
        if not all(map(math.isfinite, numbers)) or min(self.deviations.values()) <= 0:
            raise ValueError("weights must be finite, and deviations above 0")
        if not any(self.weights.values()):
            raise ValueError("every weight is 0")

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """It is named after its file."""
        text = decode(read_settings(Path(path)), str(path))
        try:
            stored = json.loads(text)
            if not isinstance(stored, dict) or stored.pop("kind", None) != _KIND:
                raise UnalikeError(
                    f"{path} is no perception model. Make one with `unalike study learn --out`."
                )
            if (version := stored.pop("format")) > FORMAT:
                raise UnalikeError(
                    f"{path} is in perception model format {version}, and this version of unalike "
                    f"reads up to format {FORMAT}. Upgrade unalike."
                )
            stored["name"] = Path(path).stem
            return cls(**stored)
        except UnalikeError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise UnalikeError(f"{path} is damaged: {error}.") from error

    def save(self, path: PathLike) -> None:
        stored = {"kind": _KIND, "format": FORMAT, **asdict(self)}
        del stored["name"]
        with staged(Path(path)) as draft:
            draft.write_text(json.dumps(stored, indent=2, allow_nan=False) + "\n", "utf-8")
