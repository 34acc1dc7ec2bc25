"""What the explorer offers for some data, and what it shows for one filled-in form."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from unalike.catalog import as_catalog
from unalike.catalog.roster import trusting_the_catalog
from unalike.diversity.perception import PerceptionModel
from unalike.diversity.registry import build_metrics, supported_metrics
from unalike.errors import UnalikeError
from unalike.reranking.methods import METHODS
from unalike.reranking.planning import usable_metrics
from unalike.runtime.progress import recorded_warnings
from unalike.study.visit.records import Form
from unalike.web.explorer.calls import absolute
from unalike.web.explorer.colouring import colour_choice, colour_choices, colouring
from unalike.web.explorer.columns import ItemColumns
from unalike.web.explorer.comparison import compare, measures_of
from unalike.web.explorer.display import display
from unalike.web.explorer.form import Example, read_options, with_labels
from unalike.web.explorer.launch import Launch
from unalike.web.explorer.sources import CandidatesFile, LikedTitles

_MOST_MEASURED_COLUMNS = 6


class Explorer:
    """`scratch` is the folder in which any candidates have been stored."""

    def __init__(self, launch: Launch, scratch: Path) -> None:
        self.launch = launch
        self.catalog = catalog = as_catalog(launch.catalog)
        self.source = (
            CandidatesFile(launch, catalog, scratch)
            if launch.candidates
            else LikedTitles(launch, catalog)
        )
        self._columns = ItemColumns(catalog, self.source.sample())
        self.colour_choices = colour_choices(self._columns)
        self._models = {
            file: replace(PerceptionModel.load(file), name=file) for file in launch.models
        }
        with recorded_warnings() as self._model_notices:
            build_metrics(self._models.values(), catalog)
        offered = {method: self._metrics_for(method) for method in METHODS}
        self.metrics = {method: names for method, names in offered.items() if names}
        if not self.metrics:
            raise UnalikeError(
                "There is nothing to diversify by. Give a `catalog`, or candidates with a further "
                "column such as a category, a price or an embedding."
            )

    def example(self) -> Example:
        for column in self._columns.of_kind("labels"):
            if labels := self._columns.vocabulary(column):
                return Example(column, labels[0])
        return Example()

    def results(self, form: Form) -> dict[str, Any]:
        """The context of the template lists.html."""
        subject = self.source.subject(form)
        options = read_options(form, self.metrics)
        metric = options["metric"]
        colour_by = colour_choice(self._columns, metric, form.one("colour"))

        loaded = options | {"metric": self._models.get(metric, metric)}
        names = [metric, *supported_metrics(self.catalog), *self._models]
        names += self._columns.own_names[:_MOST_MEASURED_COLUMNS]
        metrics = {name: self._models.get(name, name) for name in names}
        with trusting_the_catalog(subject.fits_catalog):
            comparison = compare(subject, loaded, plain_metric=self.metrics["swap"][0])
            measures = measures_of(comparison, self.catalog, metrics)

        written = options | {"metric": absolute(metric) if metric in self._models else metric}
        notices = dict.fromkeys([*self._model_notices, *comparison.notices])
        pinned = options.get("pinned", ())
        colours = colouring(self._columns, colour_by, metric, comparison) if colour_by else None
        return {
            "notices": [with_labels(notice) for notice in notices],
            "percent_kept": comparison.relevance_kept and 100 * comparison.relevance_kept,
            "measures": measures,
            "colour_by": colours and colours.noun,
            "display": display(comparison, self._columns, colours, metric, pinned),
            "calls": {
                "Command": subject.call.command(written),
                "Python": subject.call.python(written),
            },
        }

    def _metrics_for(self, method: str) -> list[str]:
        """The metrics and columns that a method can use, with the default first."""
        needs = METHODS[method].needs
        names = usable_metrics(self.catalog, method) if supported_metrics(self.catalog) else []
        names.sort(key=lambda name: name != "binomial")
        names += self._columns.of_kind("labels") if needs == "genres" else self._columns.kinds
        if needs == "genres" and "tags" in supported_metrics(self.catalog):
            names = [name for name in names if name != "tags"]  # That name means an ILD.
        if needs == "gains":
            names += self._models
        return list(dict.fromkeys(names))
