"""The offline pre-study's report."""

from functools import partial
from itertools import combinations

from unalike.evaluation.prestudy import RANKS, Neighbour, Prestudy
from unalike.report import figures
from unalike.report.document import Document, Figure, Row, Section, Table, listed, written

_ALIKE = 0.7


def prestudy_report(study: Prestudy) -> Document:
    names, r = list(study.correlations), study.correlations
    known = {
        pair: value for pair in combinations(names, 2) if (value := r[pair[0]][pair[1]]) is not None
    }
    findings = [f"Each metric measured the 10 most relevant items of {study.users:,} random users."]
    if alike := [
        f"“{a}” with “{b}” ({written(value)})" for (a, b), value in known.items() if value >= _ALIKE
    ]:
        findings.append(
            f"These pairs mostly agree, so a study needs only one of each: {listed(alike)}."
        )
    if triples := [t for t in combinations(names, 3) if set(combinations(t, 2)) <= known.keys()]:
        overlap = {t: max(abs(known[pair]) for pair in combinations(t, 2)) for t in triples}
        least = min(overlap, key=overlap.__getitem__)
        findings.append(
            f"The three that overlap least are {listed(f'“{name}”' for name in least)}: no two "
            f"correlate beyond ±{written(overlap[least])}. Read their neighbours before you "
            "choose them."
        )
    rows: list[Row] = [(n, study.means[n], study.deviations[n], *r[n].values()) for n in names]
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


def _neighbours(title: str, by_metric: dict[str, list[Neighbour]]) -> Table:
    ranks = RANKS[: max(1, *map(len, by_metric.values()))]
    rows: list[Row] = []
    for metric, found in by_metric.items():
        cells = [
            f"{each.title} [{written(each.distance)}{f', {each.tied:,} tied' * (each.tied > 1)}]"
            for each in found
        ] or ["no data"]
        rows.append([metric, *cells, *[""] * (len(ranks) - len(cells))])
    headers = ["Nearest" if rank == 1 else f"{rank:,}th" for rank in ranks]
    return Table(title, f"The neighbours of {title}.", ["Metric", *headers], rows)
