"""The offline pre-study's report."""

from functools import partial
from itertools import combinations

from unalike.evaluation.prestudy import RANKS, Neighbour, Prestudy
from unalike.report import figures
from unalike.report.document import Document, Figure, Row, Section, Table, listed, written

_ALIKE = 0.7


def prestudy_report(study: Prestudy) -> Document:
    r = study.correlations
    names = list(r)
    known = {(a, b): value for a, b in combinations(names, 2) if (value := r[a][b]) is not None}
    findings = [f"Each metric measured the 10 most relevant items of {study.users:,} random users."]
    alike = [
        f"“{a}” with “{b}” ({written(value)})" for (a, b), value in known.items() if value >= _ALIKE
    ]
    if alike:
        findings.append(
            f"These pairs mostly agree, so a study needs only one of each: {listed(alike)}."
        )
    overlap = {}
    for triple in combinations(names, 3):
        pairs = list(combinations(triple, 2))
        if all(pair in known for pair in pairs):
            overlap[triple] = max(abs(known[pair]) for pair in pairs)
    if overlap:
        least = min(overlap, key=overlap.__getitem__)
        findings.append(
            f"The three that overlap least are {listed(f'“{name}”' for name in least)}: no two "
            f"correlate beyond ±{written(overlap[least])}. Read their neighbours before you "
            "choose them."
        )
    rows: list[Row] = [
        (name, study.means[name], study.deviations[name], *r[name].values()) for name in names
    ]
    caption = "Correlations between the metrics over those lists (Dokoupil et al., Figure 1)."
    note = "A dash marks a metric that does not vary, or has too little data."
    agreement = Section(
        "How far the metrics agree",
        [
            Figure("correlations", caption, partial(figures.heat_map, values=r)),
            Table(
                "correlations",
                "Means, deviations and correlations.",
                ["Metric", "Mean", "SD", *names],
                rows,
                note,
            ),
        ],
        findings,
    )
    advice = (
        "Under a sound metric, the nearest items are much alike, and likeness fades along the row. "
        "The distance is in brackets. Among tied items, the more popular comes first."
    )
    tables = [_neighbours(title, by_metric) for title, by_metric in study.neighbours.items()]
    return Document(
        f"Pre-study of {study.catalog}",
        [agreement, Section("Neighbours", [advice, *tables])],
        study.credit,
    )


def _described(neighbour: Neighbour) -> str:
    ties = f", {neighbour.tied:,} tied" if neighbour.tied > 1 else ""
    return f"{neighbour.title} [{written(neighbour.distance)}{ties}]"


def _neighbours(title: str, by_metric: dict[str, list[Neighbour]]) -> Table:
    ranks = RANKS[: max(1, *map(len, by_metric.values()))]
    rows: list[Row] = []
    for metric, found in by_metric.items():
        cells = [_described(neighbour) for neighbour in found] or ["no data"]
        rows.append([metric, *cells, *[""] * (len(ranks) - len(cells))])
    headers = ["Nearest" if rank == 1 else f"{rank:,}th" for rank in ranks]
    return Table(title, f"The neighbours of {title}.", ["Metric", *headers], rows)
