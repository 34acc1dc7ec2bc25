"""The frontier: diversity gained for held-out nDCG lost, beside `ecdf` and pyversity's methods

`python -m benchmarks.frontier --help` shows how to run some of it, or on other sizes.

Our mmr, msd, dpp, ssd and cover stand in for pyversity's, which would take hours. The first table
checks on a sample that their lists are as diverse as its own. Those that depend on the scores'
units run on raw scores and on scores scaled to 0–1, and the better of the two counts.
"""

import logging
import os
from argparse import ArgumentParser
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from statistics import geometric_mean

import numpy as np
import polars as pl
import pyversity

import unalike
from benchmarks import recommenders
from benchmarks.recommenders import RECOMMENDERS, SETS
from benchmarks.timing import header, row
from unalike.catalog.roster import Roster
from unalike.diversity.features import Features, sparse_matrix
from unalike.diversity.registry import build_metrics
from unalike.evaluation.measure import metric_values
from unalike.evaluation.ranked_lists import RankedLists
from unalike.evaluation.search import search
from unalike.reranking.api.job import make_lists
from unalike.reranking.api.user_context import UserContext
from unalike.reranking.planning import make_plan

LOSS = 0.05
PEERS = ("mmr", "msd", "dpp", "ssd", "cover")
BY_UNITS = ("mmr", "msd", "cover")
ILDS = ("genres", "factors")

run_of = cache(recommenders.run_of)


@dataclass(frozen=True)
class Cell:
    """One recommender's best `size` candidates on one set, for lists of k."""

    name: str
    recommender: str
    size: int
    k: int

    def __iter__(self):
        return iter((self.name, self.recommender, self.size, self.k))

    @property
    def catalog(self):
        return recommenders.catalog(self.name)

    @cached_property
    def run(self):
        whole = run_of(self.name, self.recommender)
        fields = ("items", "scores", "hits")
        return whole._replace(**{f: getattr(whole, f)[:, : self.size].copy() for f in fields})

    @cached_property
    def scaled_scores(self):
        above = self.run.scores - self.run.scores[:, -1:]
        return above / np.maximum(above[:, :1], 1e-300)

    @cached_property
    def plain(self):
        return np.tile(np.arange(self.k), (len(self.run.users), 1))

    def lists(self, scaled=False, users=slice(None), **options):
        """A row of k places among each user's candidates. Scores count as they are given."""
        plan = replace(make_plan(self.catalog, {"k": self.k, **options}), scale_scores=False)
        scores = (self.scaled_scores if scaled else self.run.scores)[users]
        offsets = np.arange(len(scores) + 1) * self.size
        items = self.run.items[users].ravel()
        picks = make_lists(plan, offsets, items, scores.ravel(), UserContext())
        return picks.rows.reshape(-1, self.k) % self.size

    def lists_of(self, setting):
        """As a catalog makes them, which scales the scores for every method but swap."""
        return self.lists(setting.method != "swap", **setting.options)

    def pyversity_lists(self, method, metric, alpha, scaled, users=slice(None)):
        """The same as `lists`, from pyversity itself."""
        rows, space = Features.load(self.catalog, metric, stored=False)
        vectors = sparse_matrix(space).toarray() if metric == "genres" else space.vectors
        vectors = np.vstack([vectors, np.zeros_like(vectors[0])])  # Row −1, for no data.
        all_scores = self.scaled_scores if scaled else self.run.scores
        requests = zip(self.run.items[users], all_scores[users], strict=True)
        return np.array(
            [
                pyversity.diversify(vectors[rows[items]], scores, self.k, method, alpha).indices
                for items, scores in requests
            ]
        )

    def loss(self, lists, users=slice(None)):
        ours, plain = (
            recommenders.ndcg(np.take_along_axis(self.run.hits, each, 1), self.run.n_held_out)
            for each in (lists, self.plain)
        )
        return 1 - ours[users].mean() / plain[users].mean()

    def gain(self, lists, metric):
        return self.diversity(lists, metric) - self.diversity(self.plain, metric)

    def diversity(self, lists, metric):
        """For the first so many users as there are lists."""
        items = np.take_along_axis(self.run.items[: len(lists)], lists, 1).ravel()
        offsets = np.arange(len(lists) + 1) * self.k
        listed = RankedLists(
            Roster(self.catalog), pl.Series(range(len(lists))), offsets, items, items
        )
        [built] = build_metrics([metric], self.catalog)
        return np.nanmean(metric_values(built, listed))


@cache
def search_to_the_loss(cell, method, metric, knob, scaled):
    """The highest setting within `LOSS`, and the lists and loss of each setting that was tried."""
    tried = {}

    def excess(value):
        lists = cell.lists(scaled, method=method, metric=metric, **{knob: value})
        tried[value] = lists, cell.loss(lists)
        return tried[value][1] - LOSS

    return search(excess, LOSS if knob == "max_loss" else 0.15), tried


def at_the_loss(cell, method, metric, knob, scaled):
    """Shares of the two settings' lists whose mixture loses exactly `LOSS`."""
    found, tried = search_to_the_loss(cell, method, metric, knob, scaled)
    within, least = tried[found]
    if not (higher := [value for value in tried if value > found]):
        return [(1, within)]
    beyond, most = tried[min(higher)]
    share = (LOSS - least) / (most - least)
    return [(1 - share, within), (share, beyond)]


def gain_by_scaling(cell, method, metric, measured, knob):
    """The gain at a held-out loss of exactly `LOSS`, on raw scores and perhaps on scaled ones."""
    gains = {}
    for scaled in (False, True) if method in BY_UNITS else (False,):
        mixture = at_the_loss(cell, method, metric, knob, scaled)
        gains[scaled] = sum(share * cell.gain(lists, measured) for share, lists in mixture)
    return gains


def gain_of(cell, method, metric, measured, knob="alpha"):
    return max(gain_by_scaling(cell, method, metric, measured, knob).values())


def best_peer(cell, metric, measured):
    gains = {method: gain_of(cell, method, metric, measured) for method in PEERS}
    name = max(gains, key=gains.get)
    return name, gains[name]


def stand_ins(cell, n_users=40):
    print(f"pyversity beside its stand-ins, for {n_users} users of {cell.name} at alpha 0.2\n")
    header("vectors", "method", "same lists", "its ILD", "the stand-in's")
    for metric, method in product(ILDS, PEERS):
        theirs = cell.pyversity_lists(method, metric, 0.2, True, slice(n_users))
        ours = cell.lists(True, slice(n_users), method=method, metric=metric, alpha=0.2)
        same = f"{(ours == theirs).all(axis=1).sum()}/{n_users}"
        row(metric, method, same, *(f"{cell.diversity(x, metric):.3f}" for x in (theirs, ours)))


def defaults(names, models, sizes, lengths):
    print("\nHeld-out nDCG lost with no options\n")
    shapes = list(product(lengths, sizes))
    header("set", "recommender", "nDCG@10", *(f"{k} of {size:,}" for k, size in shapes))
    every_loss = []
    for name, model in product(names, models):
        cells = (Cell(name, model, size, k) for k, size in shapes)
        losses = [cell.loss(cell.lists()) for cell in cells]
        whole = run_of(name, model)
        plain = recommenders.ndcg(whole.hits[:, :10], whole.n_held_out).mean()
        row(name, model, f"{plain:.3f}", *(f"{loss:.1%}" for loss in losses))
        every_loss += losses
    print(f"\n{_spread(every_loss, 0.08)}")


def binomial(cells):
    print(f"\n`binomial` gained at a held-out loss of {LOSS:.0%}\n")
    header(*_CELL, "swap by max_loss", "swap by alpha", "ecdf", "pyversity's best, on genres")
    ratios = {}
    for cell in cells:
        ours = {
            knob: gain_of(cell, "swap", "binomial", "binomial", knob)
            for knob in ("max_loss", "alpha")
        }
        ecdf = gain_of(cell, "ecdf", "binomial", "binomial")
        peer, theirs = best_peer(cell, "genres", "binomial")
        row(*cell, *(f"{gain:.3f}" for gain in (*ours.values(), ecdf)), f"{theirs:.3f} ({peer})")
        for knob, gain in ours.items():
            ratios.setdefault(f"swap by {knob} over ecdf", []).append(gain / ecdf)
            ratios.setdefault(f"swap by {knob} over pyversity's best", []).append(gain / theirs)
    _summarise(ratios)


def ild(cells):
    """The sweep keeps a margin, so its method is compared at the same loss as the others."""
    print(f"\nAn ILD gained at a held-out loss of {LOSS:.0%}, by the method that the sweep picks\n")
    as_picked = ("gain as picked", "its loss, for users set aside")
    header(*_CELL, "ILD", "pick", "gain", "pyversity's best", "its mmr", *as_picked)
    ratios, losses = {}, []
    for cell in cells:
        best = swept(cell, ILDS).best
        for metric in ILDS:
            pick = best[metric]
            knob = "max_loss" if pick.alpha is None else "alpha"
            ours = gain_of(cell, pick.method, pick.metric, metric, knob)
            peer, theirs = best_peer(cell, metric, metric)
            mmr = gain_of(cell, "mmr", metric, metric)
            as_it_is = cell.gain(cell.lists_of(pick), metric)
            shown = (f"{ours:.3f}", f"{theirs:.3f} ({peer})", f"{mmr:.3f}", f"{as_it_is:.3f}")
            row(*cell, metric, f"{pick.method} by {knob}", *shown, f"{pick.loss.value:.1%}")
            ratios.setdefault("over pyversity's best", []).append(ours / theirs)
            ratios.setdefault("over its mmr", []).append(ours / mmr)
            ratios.setdefault("as picked, over its best", []).append(as_it_is / theirs)
            losses.append(pick.loss.value)
    _summarise(ratios)
    print(f"Loss as picked. {_spread(losses, LOSS)}")


def margin(cells, size=600):
    """Each stretch of so many users gets a sweep of its own."""
    print(f"\nThe held-out loss of a sweep's pick from {size} users, for the users outside it\n")
    header(*_CELL, "loss of each pick")
    every_loss = []
    for cell in cells:
        users = np.arange(len(cell.run.users))
        if len(users) < 2 * size:
            continue
        losses = []
        for first in range(0, len(users) - size + 1, size):
            inside = (first <= users) & (users < first + size)
            pick = swept(cell, ["binomial"], inside).recommended
            losses.append(cell.loss(cell.lists_of(pick), ~inside))
        row(*cell, ", ".join(f"{loss:.1%}" for loss in losses))
        every_loss += losses
    if every_loss:
        print(f"\n{_spread(every_loss, LOSS)}")


def swept(cell, metrics, users=slice(None)):
    """Without cover, which would take most of the time. Leaving it out cannot favour the pick."""
    ids = cell.catalog.user_ids.series[cell.run.users[users]]
    candidates = pl.DataFrame(
        {
            "user_id": ids[np.repeat(np.arange(len(ids)), cell.size)],
            "item_id": cell.catalog.item_ids.series[cell.run.items[users].ravel()],
            "score": cell.run.scores[users].ravel(),
        }
    )
    methods = ["swap", "ecdf", "mmr", "msd", "dpp", "ssd"]
    test = recommenders.held_out(cell.name)
    return unalike.sweep(cell.catalog, candidates, test, methods=methods, metrics=metrics, k=cell.k)


_CELL = ("set", "recommender", "candidates", "k")


def _spread(losses, limit):
    over = f"over {limit:.0%} in {sum(loss > limit for loss in losses)} of {len(losses)}"
    return f"Mean {np.mean(losses):.1%}, most {max(losses):.1%}; {over}"


def _summarise(ratios):
    print()
    for name, each in ratios.items():
        mean = f"{geometric_mean(each):.2f}×" if min(each) > 0 else "undefined"
        print(f"{name}: geometric mean {mean}, least {min(each):.2f}×")


TABLES = ("stand-ins", "defaults", "binomial", "ild")  # `margin` runs only on request.


def run(tables=TABLES, sets=SETS, models=tuple(RECOMMENDERS), candidates=None, k=None):
    if not os.environ.get("UNALIKE_TEST_DATA"):
        print("UNALIKE_TEST_DATA is unset, and this part needs the real sets.")
        return
    cells = [Cell(*each) for each in product(sets, models, candidates or [200], k or [10])]
    if "stand-ins" in tables:
        stand_ins(cells[0])
    if "defaults" in tables:
        defaults(sets, models, candidates or [50, 200, 1000], k or [10, 20])
    if "binomial" in tables:
        binomial(cells)
    if "ild" in tables:
        ild(cells)
    if "margin" in tables:
        margin(cells)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", nargs="+", choices=[*TABLES, "margin"], default=TABLES)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--models", nargs="+", choices=RECOMMENDERS, default=list(RECOMMENDERS))
    parser.add_argument("--candidates", nargs="+", type=int, help="200; for defaults, 50 200 1000")
    parser.add_argument("-k", nargs="+", type=int, help="10; for defaults, 10 20")
    logging.getLogger("unalike").setLevel("ERROR")
    run(**vars(parser.parse_args()))
