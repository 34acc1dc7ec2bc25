"""Carries warnings from the executors to the driver, by accumulators.

A DataFrame is lazy, so the driver logs them when tasks finish, and not during the call.
"""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark import AccumulatorParam, SparkContext, TaskContext

from unalike.reranking.rules.breaches import Breach, summary
from unalike.runtime.progress import notices, recorded_warnings


class Relay:
    """Logs each kind of warning once on the driver, since most tasks would give the same ones."""

    def __init__(self, context: SparkContext) -> None:
        self._warnings = context.accumulator({}, _FirstOfEachKind())

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Collect the warnings of a task on an executor, instead of logging them there."""
        notices.propagate = False
        notices.handlers = [logging.NullHandler()]
        with recorded_warnings() as warnings:
            yield
        self._warnings.add({_kind_of(warning): warning for warning in warnings})


def _kind_of(warning: str) -> str:
    """Identify a warning by its first words, since counts and ids differ from task to task."""
    return " ".join(re.findall(r"[^\W\d]+", warning)[:3])


class _FirstOfEachKind(AccumulatorParam):  # type: ignore[misc]
    def zero(self, value: dict[str, str]) -> dict[str, str]:
        return {}

    def addInPlace(self, said: dict[str, str], added: dict[str, str]) -> dict[str, str]:  # noqa: N802
        for kind, warning in added.items():
            if kind not in said:
                notices.warning("In one part of the DataFrame, and perhaps others: %s", warning)
        return added | said


class BreachCounts(AccumulatorParam):  # type: ignore[misc]
    def zero(self, value: Counter[Breach]) -> Counter[Breach]:
        return Counter()

    def addInPlace(self, total: Counter[Breach], added: Counter[Breach]) -> Counter[Breach]:  # noqa: N802
        if added and TaskContext.get() is None:  # On the driver.
            notices.warning(summary(added))
        return total + added
