"""The sample: real films described by a language model, and ratings by simulated people."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.preparation.prepare import prepare
from unalike.runtime.files import PathLike

CREDIT = "Sample data: the films are real, their descriptions model-written, the ratings simulated."

_N_USERS = 3000
# Each taste group: the genres that it seeks, those that it avoids, and its favourite year.
_TASTES = [
    ("Action Sci-Fi", "Romance Musical", 2008),
    ("Action Adventure Fantasy", "Documentary Drama", 2012),
    ("Action Thriller", "Animation Musical", 1992),
    ("Animation Family", "Horror Crime War", 2005),
    ("Comedy", "War Horror", 1998),
    ("Comedy Romance", "Horror Action", 2000),
    ("Crime Thriller Mystery", "Family Animation", 1998),
    ("Documentary Drama History", "Action Fantasy", 2010),
    ("Drama Romance", "Sci-Fi Horror", 2005),
    ("Horror Mystery", "Family Romance", 2000),
    ("Musical Romance Family", "Horror Thriller", 1965),
    ("Sci-Fi Mystery", "Musical Western", 1995),
    ("War Western History", "Animation Fantasy", 1970),
]


def sample_catalog(out: PathLike | None = None) -> Catalog:
    """Build a catalog of about 600 films, with no download.

    The films are real, their descriptions are model-written, and the ratings are simulated.

    Args:
        out: The folder to write. By default the catalog stays in memory.

    Returns:
        The catalog, which supports every built-in metric.
    """
    films = pl.read_csv(Path(__file__).with_name("films.csv").read_bytes())
    ratings = simulate_ratings(films)
    return prepare(ratings=ratings, items=films.drop("fame"), out=out, noun="film", credit=CREDIT)


def simulate_ratings(films: pl.DataFrame) -> pl.DataFrame:
    """Each person mixes two taste groups, sees famous and fitting films, and rates them by fit."""
    random = np.random.RandomState(0)  # Unlike the newer generators, its stream never changes.
    group_fit = np.array([_fit_to_taste(films, *taste) for taste in _TASTES])
    main, second = random.randint(len(_TASTES), size=(2, _N_USERS))
    tags = films["tags"].str.split("|").to_list()
    vocabulary = sorted({tag for film_tags in tags for tag in film_tags})
    has_tag = np.array([[tag in film_tags for film_tags in tags] for tag in vocabulary], float)
    soft_spots = random.random_sample((_N_USERS, len(vocabulary))) < 0.03
    fit = 0.75 * group_fit[main] + 0.25 * group_fit[second] + 0.5 * (soft_spots @ has_tag)
    appeal = np.exp(2 * fit + 0.5 * films["fame"].to_numpy())
    films_seen = random.lognormal(3.6, 0.5, (_N_USERS, 1))
    chance = films_seen * appeal / appeal.sum(axis=1, keepdims=True)
    users, items = np.nonzero(random.random_sample(fit.shape) < chance)
    stars = np.clip(np.round(3 + 1.2 * fit[users, items] + random.normal(0, 0.8, len(users))), 1, 5)
    return pl.DataFrame({"user_id": users + 1, "item_id": films["item_id"][items], "rating": stars})


def _fit_to_taste(films: pl.DataFrame, sought: str, avoided: str, best_year: int) -> list[float]:
    fits = []
    for names, year in zip(films["genres"], films["year"], strict=True):
        genres = set(names.split("|"))
        balance = len(genres & set(sought.split())) - len(genres & set(avoided.split()))
        fits.append(balance / len(genres) ** 0.5 - abs(year - best_year) / 60)
    return fits
