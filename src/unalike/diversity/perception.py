"""A perception model: the weights that people were found to give the metrics, and its file."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from unalike.errors import UnalikeError
from unalike.runtime.files import PathLike, staged
from unalike.tables.decoding import decode
from unalike.tables.unpacking import read_settings

FORMAT = 1
_KIND = "unalike perception model"


@dataclass(frozen=True)
class PerceptionModel:
    """A metric learnt from a study: the sum of weight · value / deviation over other metrics.

    Args:
        weights: The weight of each metric, by name.
        deviations: The standard deviation of each metric's difference between two lists that were
            compared.
        name: What the metric is called in results. The default is "perceived".
        simulated: Whether the answers came from simulated participants. The default is False.
        pool_size: How many candidates the study's lists had. The effect of alpha depends on it.
        evidence: How the model was learnt, for whoever reads its file.
    """

    weights: dict[str, float]
    deviations: dict[str, float]
    name: str = "perceived"
    simulated: bool = False
    pool_size: int | None = None
    evidence: dict[str, Any] = field(default_factory=dict)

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
        """Read a model.

        Args:
            path: A .json file that `save` wrote.

        Returns:
            The model, named after its file.
        """
        text = decode(read_settings(Path(path)), str(path))
        try:
            stored = json.loads(text)
            if not isinstance(stored, dict) or stored.pop("kind", None) != _KIND:
                raise UnalikeError(f"{path} is no perception model. Make one with `learn()`.")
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
        """Write the model.

        Args:
            path: A .json file, which is replaced if it exists.
        """
        stored = {"kind": _KIND, "format": FORMAT, **asdict(self)}
        del stored["name"]
        with staged(Path(path)) as draft:
            draft.write_text(json.dumps(stored, indent=2, allow_nan=False) + "\n", "utf-8")
