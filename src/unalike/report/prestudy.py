"""The report on a pre-study, which compares a catalog's metrics before anyone is recruited."""

from functools import partial
from itertools import combinations

from unalike.errors import counted
from unalike.evaluation.prestudy import RANKS, Neighbour, Prestudy
from unalike.report import figures
from unalike.report.document import Document, Figure, Row, Section, Table
from unalike.report.wording import quoted, with_details, written

_STRONG_CORRELATION = 0.7
_READING_NEIGHBOURS = (
    "With a good metric, the nearest items resemble the chosen item, and the resemblance fades "
    "along the row. Each distance is in brackets. Among items at the same distance, the more "
    "popular comes first."
)


def prestudy_report(study: Prestudy) -> Document:
    figure = Figure(
        "correlations",
        "Correlations between the metrics over users' top-10 lists (compare Dokoupil et al. 2024, "
        "Figure 1).",
        partial(figures.heat_map, values=study.correlations),
    )
    neighbours = [_neighbours(title, by_metric) for title, by_metric in study.neighbours.items()]
    sections = [
        Section("How far the metrics agree", [figure, _correlations(study)], _findings(study)),
        Section("Neighbours", [_READING_NEIGHBOURS, *neighbours]),
    ]
    return Document(f"Pre-study of {study.catalog}", sections, subtitle=study.credit)


def _findings(study: Prestudy) -> list[str]:
    names = list(study.correlations)
    known = {
        (a, b): r for a, b in combinations(names, 2) if (r := study.correlations[a][b]) is not None
    }
    findings = []
    strong = [
        f"{quoted(*pair)} correlate at r = {written(r)}."
        for pair, r in known.items()
        if r >= _STRONG_CORRELATION
    ]
    if strong:
        statement = "Some metrics largely agree, so a study needs only one of each such pair."
        findings.append(with_details(statement, *strong))
    overlap = {}
    for triple in combinations(names, 3):
        pairs = list(combinations(triple, 2))
        if all(pair in known for pair in pairs):
            overlap[triple] = max(abs(known[pair]) for pair in pairs)
    if overlap:
        least = min(overlap, key=overlap.__getitem__)
        findings.append(
            f"The three metrics that overlap least are {quoted(*least)}: their correlations are "
            f"all within ±{written(overlap[least])}. Check their tables of neighbours before you "
            "choose them."
        )
    users = counted(study.users, "randomly chosen user")
    return [*findings, f"Each metric was computed on the 10 most relevant items of {users}."]


def _correlations(study: Prestudy) -> Table:
    rows: list[Row] = [
        (name, study.means[name], study.deviations[name], *correlations.values())
        for name, correlations in study.correlations.items()
    ]
    has_gaps = any(cell is None for row in rows for cell in row)
    return Table(
        "correlations",
        "Each metric's mean and standard deviation, and its correlations with the others.",
        ["Metric", "Mean", "SD", *study.correlations],
        rows,
        "A dash marks a metric that does not vary or has too little data." if has_gaps else "",
    )


def _neighbours(title: str, by_metric: dict[str, list[Neighbour]]) -> Table:
    ranks = RANKS[: max(1, *map(len, by_metric.values()))]
    rows: list[Row] = []
    for metric, found in by_metric.items():
        cells = [_described(neighbour) for neighbour in found] or ["no data"]
        rows.append([metric, *cells, *[""] * (len(ranks) - len(cells))])
    headers = ["Nearest" if rank == 1 else f"{rank:,}th nearest" for rank in ranks]
    return Table(title, f"The neighbours of {title}.", ["Metric", *headers], rows)


def _described(neighbour: Neighbour) -> str:
    ties = f"; {neighbour.tied:,} items tied" if neighbour.tied > 1 else ""
    return f"{neighbour.title} [{written(neighbour.distance)}{ties}]"
