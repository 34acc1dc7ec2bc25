import polars as pl
import pytest

import unalike
from tests.builders import refused

TITLES = {
    1: "Toy Story (1995)",
    2: "Toy Story 2 (1999)",
    3: "Matrix, The (1999)",
    4: "Matrix Reloaded, The (2003)",
    5: "Dune (1984)",
    6: "Dune (2021)",
    7: "Amélie (Fabuleux destin d'Amélie Poulain, Le) (2001)",
    8: "Seven (a.k.a. Se7en) (1995)",
    9: "Blade Runner (1982)",
    10: "Blade Runner 2049 (2017)",
    11: "300 (2007)",
    12: "The Hunger Games (The Hunger Games, #1)",
    13: "Catching Fire (The Hunger Games, #2)",
    14: "Atalante, L' (1934)",
    15: "Lord of the Rings: The Two Towers, The (2002)",
    16: "(500) Days of Summer (2009)",
    17: "千と千尋の神隠し",
    18: "Thing, The (1982)",
    19: "Thing (2010)",
    20: "Die Hard (1988)",
    21: "Hard (1998)",
    22: "$ (1971)",
    23: "WALL·E (2008)",
    24: "Walled In (2009)",
    25: "C++ Primer",
    26: "C# Primer",
    27: "Rocky (1976)",
    28: "Rocky II (1979)",
    29: "Rocky III (1982)",
    30: "Spider-Man (2002)",
    31: "Amazing Spider-Man 2, The (2014)",
    32: "Godfather: Part II, The (1974)",
    300: "Quiz Show (1994)",
}


@pytest.fixture(scope="module", params=["cold", "warm"])
def catalog(request):
    catalog = unalike.prepare(
        items=pl.DataFrame({"id": list(TITLES), "title": list(TITLES.values())})
    )
    if request.param == "warm":
        catalog.titles.warm()
    return catalog


@pytest.mark.parametrize(
    ("typed", "item"),
    [
        ("TOY story", 1),
        ("Toy Story 1995", 1),
        ("Toy Story (1996)", 1),
        ("toy story 2", 2),
        ("The Matrix", 3),
        ("matrix, the", 3),
        ("Matrix", 3),
        ("reloaded", 4),
        ("Dune (2021)", 6),
        ("dune 1984", 5),
        ("amelie", 7),
        ("Se7en", 8),
        ("Blade Runner", 9),
        ("Blade Runner 2049", 10),
        ("The Hunger Games", 12),
        ("L'Atalante", 14),
        ("the lord of the rings the two towers", 15),
        ("500 days of summer", 16),
        ("千と千尋の神隠し", 17),
        ("WallE", 23),
        ("c++ primer", 25),
        ("The Thing", 18),
        ("die hard", 20),
        ("hard", 21),
        ("$", 22),
        ("300 (2007)", 11),
        ("id:300", 300),
        (300, 300),
        ("2", 2),
    ],
)
def test_titles_as_people_type_them(catalog, typed, item):
    assert catalog.item_ids.values[catalog.titles.resolve(typed)] == item


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Dune", r"matches 2 items.*\n  Dune \(1984\) +id:5\n  Dune \(2021\) +id:6"),
        ("300", r"Quiz Show.*\n.*300 \(2007\)"),
        ("toy", "matches 2 items"),
        ("Toy Stroy", r"Did you mean:\n  Toy Story \(1995\)"),
        ("Toy Story (2019)", r"Did you mean:\n  Toy Story \(1995\)"),
        ("Runner 4", "No title or id matches"),
        ("", "No title or id matches"),
        (".*", "No title or id matches"),
        (77, "No item has the id '77'"),
    ],
)
def test_ambiguous_and_unknown_titles(catalog, typed, message):
    with refused(message):
        catalog.titles.resolve(typed)


@pytest.mark.parametrize(
    ("typed", "items"),
    [
        ("rocky 2", [28]),
        ("rocky ii", [28, 29]),
        ("godfather 2", [32]),
        ("toy story II", [2]),
        ("spiderman", [30, 31]),
        ("amazing spiderman ii", [31]),
        ("derman", []),
    ],
)
def test_search_reads_either_numeral_and_words_run_together(catalog, typed, items):
    assert catalog.item_ids.values[catalog.titles.search(typed)].tolist() == items


def test_search_puts_the_closest_first(catalog):
    assert catalog.item_ids.values[catalog.titles.search("hunger games")].tolist() == [12, 13]
    assert catalog.item_ids.values[catalog.titles.search("千尋")].tolist() == [17]
