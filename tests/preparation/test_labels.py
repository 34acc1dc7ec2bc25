import pandas as pd
import polars as pl
import pytest

import unalike
from tests.builders import refused
from unalike.catalog import Catalog
from unalike.catalog.cells import Cells, labels_of
from unalike.web.cards import Cards

AUSTEN, SMILEY = "Austen, Jane", "Smiley, Jane"


def prepared(column, cells, **options):
    items = pl.DataFrame({"item_id": range(len(cells)), column: cells})
    return unalike.prepare(items=items, **options)


def as_candidates(column, cells):
    starts, codes, code_of, _ = labels_of(Cells(column, cells))
    names = {code: name for name, code in code_of.items()}
    return [[names[code] for code in codes[starts[n] : starts[n + 1]]] for n in range(len(cells))]


@pytest.mark.parametrize(
    "cell",
    [
        "Sci-Fi|Film Noir",
        "Sci-Fi, Film Noir",
        "Sci-Fi; Film Noir;",
        "Sci-Fi\u3001Film Noir",
        "['Sci-Fi', 'Film Noir']",
        "['Sci-Fi' 'Film Noir']",
        "('Sci-Fi', 'Film Noir')",
        'c("Sci-Fi", "Film Noir")',
        '["Sci\\u002dFi", "Film Noir", null]',
        "{Sci-Fi,Film Noir}",
        "[{'id': 1, 'name': 'Sci-Fi'}, {'id': 2, 'name': 'Film Noir'}]",
    ],
)
def test_joined_labels(cell):
    cells, expected = [cell, "", "(no genres listed)"], [["Sci-Fi", "Film Noir"], [], []]
    assert prepared("genres", cells).items["genres"].to_list() == expected
    assert as_candidates("genres", cells) == expected


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("tags", {"a, b": ["a", "b"], "c, d": ["c", "d"], "e; f, g": ["e", "f", "g"]}),
        ("tags", {"a, b": ["a", "b"], "c;d": ["c", "d"]}),
        ("tags", {"a, b": ["a, b"], "a, b; c": ["a, b", "c"]}),
        ("tags", {"a, b": ["a, b"], "c;d": ["c", "d"], "d;e": ["d", "e"]}),
        ("tags", {"a, b": ["a, b"], "c, d": ["c, d"], "e, f|g": ["e, f", "g"]}),
        ("tags", {"['a, b']": ["a, b"], "c &amp; d,e": ["c & d", "e"]}),
        ("authors", {AUSTEN: [AUSTEN], f"{AUSTEN}; {SMILEY}": [AUSTEN, SMILEY]}),
        ("authors", {f"{AUSTEN} and {SMILEY}": [AUSTEN, SMILEY]}),
        ("authors", {AUSTEN: [AUSTEN], f"{AUSTEN}, {SMILEY}": [AUSTEN, SMILEY]}),
        ("authors", {"Lee, J., Kay, K. L., & Orr, M.": ["Lee, J.", "Kay, K. L.", "Orr, M."]}),
        (
            "authors",
            {"A. One, B. Two": ["A. One", "B. Two"], "C. Six; D. Ten": ["C. Six", "D. Ten"]},
        ),
        (
            "authors",
            {"Homer, E. Wilson": ["Homer", "E. Wilson"], "A Bo": ["A Bo"], "C Do": ["C Do"]},
        ),
        ("authors", {"""['A. One', "B. O'Two"]""": ["A. One", "B. O'Two"], AUSTEN: [AUSTEN]}),
    ],
)
def test_catalogs_and_candidates_split_alike(column, expected):
    cells, labels = list(expected), list(expected.values())
    assert prepared(column, cells).items[column].to_list() == labels
    assert as_candidates(column, cells) == labels


def test_names_with_a_comma():
    names = [
        *(AUSTEN, "Le Guin, Ursula K.", "Doyle, Arthur Conan", "Vargas Llosa, Jorge Mario"),
        *("Tolkien, J. R. R.", "King, Martin Luther, Jr.", "Eliot, George, 1819-1880", "Homer"),
    ]
    assert prepared("authors", names).items["authors"].to_list() == [[name] for name in names]


def test_lists_among_texts():
    items = pd.DataFrame({"item_id": [1, 2, 3], "genres": [["a", "b"], "b", None]})
    assert unalike.prepare(items=items).items["genres"].to_list() == [["a", "b"], ["b"], []]


def test_the_split_is_told_and_can_be_named(command, write, tmp_path):
    items = write("items.csv", 'item_id,category,cast\n1,"Home, Garden",A/B\n2,Books,\n')
    said = command("prepare", "--items", items, "--out", "a").stdout
    assert "Split 'category' at ',', for example into 'Home', 'Garden'." in said
    assert "--separator category=none" in said
    marks = ["--separator", "category=none", "--separator", "cast=/"]
    command("prepare", "--items", items, "--out", "b", *marks)
    rows = Catalog.load(tmp_path / "b").items.select("genres", "cast").rows()
    assert rows == [(["Home, Garden"], ["A", "B"]), (["Books"], [])]
    with refused("`separators` names 'kast'"):
        unalike.prepare(items=items, separators={"kast": "/"})


@pytest.mark.parametrize("stored_unsplit", [False, True])
@pytest.mark.parametrize(
    ("authors", "first", "chosen"),
    [
        ([AUSTEN, SMILEY, "Eliot, George"], AUSTEN, [0, 1]),
        (["A. One, B. Two", "B. Two", "C. Six"], "A. One", [0, 2]),
        (["['A. One', 'B. Two']", "['B. Two']", "['C. Six']"], "A. One", [0, 2]),
    ],
)
def test_authors_under_rules_and_on_cards(authors, first, chosen, stored_unsplit):
    catalog = prepared("authors", authors)
    if stored_unsplit:  # As 0.1.0 has them.
        items = catalog.items.with_columns(authors=pl.Series(authors))
        catalog = Catalog(catalog.info, catalog.arrays, catalog._tables | {"items": items})
    rows = pl.DataFrame({"user_id": 1, "item_id": [0, 1, 2], "score": [3, 2, 1]})
    lists = unalike.diversify(rows, catalog, k=2, alpha=0, max_per={"author": 1})
    assert lists["item_id"].to_list() == chosen
    assert f">{first}<" in Cards(catalog, {}).html("0")


def test_an_html_entity_is_not_split_at_its_semicolon():
    cells = ["Children&#39;s, Drama", "Film&nbsp;Noir"]
    expected = [["Children's", "Drama"], ["Film Noir"]]
    assert prepared("genres", cells).items["genres"].to_list() == expected
    assert as_candidates("genres", cells) == expected


def test_uses_of_a_tag_add_up_in_any_case():
    tags = ["witty", "Witty", "WITTY", "dark", "dark"]
    uses = pl.DataFrame({"user_id": range(5), "item_id": 0, "tag": tags})
    [ranked] = prepared("title", ["A"], join=uses).items["tags"].to_list()
    assert [tag.lower() for tag in ranked] == ["witty", "dark"]


def test_empty_tags_and_tag_names_are_refused():
    uses = pl.DataFrame({"user_id": [1, 2], "item_id": 0})
    with refused("has no tags"):
        prepared("title", ["A"], join=uses.with_columns(tag=pl.lit("")))
    names = pl.DataFrame({"tag_id": [7], "name": [""]})
    with refused("does not name most of the tags"):
        prepared("title", ["A"], join=[uses.with_columns(tag_id=7), names])


def test_a_joined_column_of_another_type_keeps_the_other_items_values(write):
    def prices(join):
        return prepared("price", [2.5, 4.5], join=join).items["price"].to_list()

    assert prices(pl.DataFrame({"item_id": [0], "price": [3]})) == [3, 4.5]
    assert prices(write("t.csv", "item_id,price\n0,3\n")) == ["3", "4.5"]
    with refused("'price' holds List"):
        prices(pl.DataFrame({"item_id": [0], "price": [["low"]]}))
