"""Finds items by title, as people type it."""

import re
from functools import cached_property
from numbers import Integral
from typing import NoReturn

import numpy as np
import polars as pl

from unalike.catalog.ids import Ids
from unalike.errors import UnalikeError, verbatim
from unalike.runtime.arrays import Array

_ARTICLE = "the|an?|l[ea]s?|l|il|el|los|der|die|das|une?|una|den|det|o|os"
_YEAR = r"\s*\(\d{4}(?:[-–]\d{0,4})?\)\s*$"
_SHOWN = 8
# A match's distance is the first test that it passes in `_matches_ignoring_year`. These are the
# distances that other methods refer to.
_SAME_WORDS = 1
_ALIAS = 3
_WORD_STARTS = 5
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {str(n): "x" * (n // 10) + _ROMAN_UNITS[n % 10] for n in range(1, 21)}
_OTHER_NUMERAL = _ROMAN | {roman: digits for digits, roman in _ROMAN.items()}


def title_year(title: pl.Expr) -> pl.Expr:
    """The year in "Toy Story (1995)"."""
    return title.str.extract(f"({_YEAR})").str.extract(r"(\d{4})").cast(pl.Int32, strict=False)


def natural_title(title: pl.Expr) -> pl.Expr:
    """Turn "Matrix, The (1999)" into "The Matrix"."""
    moved = rf"^([^(]*?), ((?i:{_ARTICLE})'?)\s*( \(.*|:.*)?$"
    natural = title.str.replace(_YEAR, "").str.replace(moved, "${2} ${1}${3}")
    return natural.str.replace(r"^([Ll]') ", "${1}")


def _folded(text: pl.Expr) -> pl.Expr:
    """Lower-case words with no accents or punctuation."""
    plain = (
        text.str.normalize("NFKD").str.replace_all(r"[\x{300}-\x{36f}'’]", "").str.to_lowercase()
    )
    worded = plain.str.replace_all("&", " and ", literal=True).str.replace_all(r"[\W_]+", " ")
    words = worded.str.strip_chars()
    return pl.when(words == "").then(plain.str.strip_chars()).otherwise(words)  # A film called "$".


def _has_all(column: str, parts: list[str]) -> pl.Expr:
    return pl.all_horizontal(
        True, *(pl.col(column).str.contains(part, literal=True) for part in parts)
    )


def _has_all_run_together(words: list[str]) -> pl.Expr:
    """Match words that start a word of the title and may span its spaces, as "spiderman" does."""
    patterns = (" " + " ?".join(map(pl.escape_regex, word)) for word in words)
    return pl.all_horizontal(True, *(pl.col("full").str.contains(each) for each in patterns))


def _with_forms(index: pl.DataFrame) -> pl.DataFrame:
    """Add the forms in which a title may be typed."""
    if "aliases" in index.columns:
        return index
    title = pl.col("title")
    alias = pl.element().str.strip_chars("()").str.strip_prefix("a.k.a. ")
    bracketed = title.str.replace(_YEAR, "").str.extract_all(r"\([^()]+\)")
    index = index.with_columns(
        full=" " + _folded(natural_title(title)) + " ",
        name=_folded(natural_title(title).str.replace(r"(.)\s\(.*$", "${1}")),
        aliases=bracketed.list.eval(_folded(natural_title(alias))),
    )
    without_article = pl.col("name").str.replace(f"^({_ARTICLE}) ", "")
    return index.with_columns(bare=without_article.str.replace_all(" ", ""))


class Titles:
    def __init__(self, items: pl.DataFrame, ids: Ids, popularity: Array) -> None:
        self._items = items
        self._ids = ids
        self._popularity = popularity

    def label(self, item: int) -> str:
        title, year = self._items.row(int(item))
        if title is None:
            return f"item {self._ids.values[item]}"
        return f"{title} ({year})" if year and not re.search(_YEAR, title) else str(title)

    def search(self, query: str, limit: int = 20) -> list[int]:
        """The positions of the best matches: the closest first, then the most popular."""
        matches = self._matches(query)
        if (renumbered := self._matches_in_other_numerals(query)) is not None:
            matches = pl.concat([matches, renumbered]).sort("distance", maintain_order=True)
        return matches["item"].unique(maintain_order=True).head(limit).to_list()

    def resolve(self, reference: str | int) -> int:
        """The one item that a title or id names. `id:300` and integers are always ids."""
        text = str(reference).strip()
        by_id = int(self._ids.find_column(pl.Series([text.removeprefix("id:")]))[0])
        if isinstance(reference, Integral) or text.startswith("id:"):
            if by_id < 0:
                raise UnalikeError(f"No item has the id {text.removeprefix('id:')!r}.")
            return by_id
        furthest = _SAME_WORDS if by_id >= 0 else _WORD_STARTS
        matches = self._matches(text).filter(pl.col("distance") <= furthest)
        closest = matches.filter(pl.col("distance") == pl.col("distance").min())["item"].to_list()
        found = list(dict.fromkeys([by_id, *closest] if by_id >= 0 else closest))
        if len(found) == 1:
            return found[0]
        if not found:
            self._refuse_unknown(text)
        more = f"\n  and {len(found) - _SHOWN:,} more" if len(found) > _SHOWN else ""
        raise UnalikeError(
            f"{text!r} matches {len(found):,} items. Give one of these titles or ids:"
            f"{self._listing(found[:_SHOWN])}{more}"
        )

    def warm(self) -> None:
        """Index every title now. Otherwise each query indexes just the titles that may match."""
        self._index = _with_forms(self._index)

    @cached_property
    def _index(self) -> pl.DataFrame:
        words = _folded(pl.col("title").str.replace(_YEAR, ""))
        letters = words.str.replace_all(" ", "", literal=True)
        return self._items.with_row_index("item").with_columns(
            letters=letters, popularity=self._popularity
        )

    def _matches(self, query: str) -> pl.DataFrame:
        """Find the matches, closest first. A year at the end of the query narrows them."""
        query = query.strip()
        as_typed = self._matches_ignoring_year(query)
        dated = re.fullmatch(r"(.*\S)[\s,]+[(\[]?(\d{4})[)\]]?", query, re.DOTALL)
        if not dated or (query[-1] != ")" and (as_typed["distance"] <= _ALIAS).any()):
            return as_typed
        # Sources differ by a year between premiere and release. More than that is another film.
        years_off = (pl.col("year") - int(dated[2])).abs().fill_null(1)
        near = self._matches_ignoring_year(dated[1]).filter(years_off <= 1)
        return near.filter(years_off == years_off.min().over("distance"))

    def _matches_in_other_numerals(self, query: str) -> pl.DataFrame | None:
        """Find "Rocky II" for "rocky 2", and the reverse. None if the query has no such number."""
        words = query.lower().split()
        # A title's first word is seldom a sequel's number, and often "I" or "X".
        numerals = [f" {_OTHER_NUMERAL[word]} " for word in words[1:] if word in _OTHER_NUMERAL]
        if not numerals:
            return None
        respelt = [words[0], *(_OTHER_NUMERAL.get(word, word) for word in words[1:])]
        return self._matches(" ".join(respelt)).filter(_has_all("full", numerals))

    def _matches_ignoring_year(self, query: str) -> pl.DataFrame:
        whole = pl.select(_folded(natural_title(pl.lit(query)))).item()
        bare = re.sub(f"^({_ARTICLE}) ", "", whole)
        words = bare.split()
        # "L'Atalante" is "latalante" once folded, but is listed as "Atalante, L'".
        needles = [word.removeprefix("l") if n == 0 else word for n, word in enumerate(words)]
        possible = self._index.filter(_has_all("letters", needles) & bool(words))
        tests = [
            pl.col("title").str.to_lowercase() == query.lower(),
            (pl.col("name") == whole) | (pl.col("full") == f" {whole} "),  # _SAME_WORDS
            pl.col("bare") == bare.replace(" ", ""),
            pl.col("aliases").list.contains(whole),  # _ALIAS
            _has_all("full", [f" {bare} "]),
            _has_all("full", [f" {word}" for word in words]),  # _WORD_STARTS
            _has_all("full", words),
            _has_all_run_together(words),
        ]
        distance = pl.coalesce(pl.when(test).then(rank) for rank, test in enumerate(tests))
        matches = _with_forms(possible).select(
            "item", "year", "popularity", "full", distance=distance
        )
        return matches.drop_nulls("distance").sort("distance", -pl.col("popularity"), "item")

    def _refuse_unknown(self, text: str) -> NoReturn:
        from difflib import get_close_matches

        popular = np.argsort(-self._popularity, kind="stable")[:20_000]
        names = self._items[popular].select(_folded(natural_title(pl.col("title")))).to_series()
        by_name = dict(zip(names.fill_null("").reverse(), popular[::-1], strict=True))
        close = get_close_matches(re.sub(_YEAR, "", text).lower(), by_name, n=3, cutoff=0.75)
        hint = f" Did you mean:{self._listing([by_name[name] for name in close])}" if close else ""
        raise UnalikeError(f"No title or id matches {text!r}.{hint}")

    def _listing(self, items: list[int]) -> str:
        lines = []
        for item in items:
            title = verbatim(self.label(item))
            reference = verbatim(f"id:{self._ids.values[item]}")
            lines.append(f"\n  {title}    {reference}")
        return "".join(lines)
