"""A researcher's own sheet of items, with a title row and headers in their own words."""

import pytest
import xlsxwriter

import unalike
from tests.builders import refused

TITLE = [["Recipes, spring 2026", "", ""], ["", "", ""]]
RECIPES = [["7", "Phở", "Vietnamese"], ["9", "Ragù", "Italian"]]


@pytest.fixture(params=["xlsx", "csv"])
def sheet(request, tmp_path):
    def save(*headers):
        rows = [*TITLE, headers, *RECIPES]
        file = tmp_path / f"recipes.{request.param}"
        if request.param == "csv":
            file.write_text("\n".join(map(";".join, rows)).replace(",", ""), "utf-8")
            return file
        with xlsxwriter.Workbook(file) as book:
            cells = book.add_worksheet()
            for number, row in enumerate(rows):
                cells.write_row(number, 0, row)
        return file

    return save


def test_the_noun_finds_the_id_and_the_title(sheet):
    catalog = unalike.prepare(items=sheet("Recipe ID", "Recipe name", "Cuisine"), noun="recipe")
    assert catalog.items.select("item_id", "title").rows() == [(7, "Phở"), (9, "Ragù")]


def test_the_error_lists_the_headers_below_a_title(sheet):
    with refused("headers are 'Minutes', 'Dish', 'Cuisine'.*name the column of their titles"):
        unalike.prepare(items=sheet("Minutes", "Dish", "Cuisine"))


def test_titles_that_serve_as_ids_are_still_titles(sheet):
    catalog = unalike.prepare(
        items=sheet("Minutes", "Name", "Cuisine"), columns={"item_id": "Name"}
    )
    assert catalog.items.select("item_id", "title").rows() == [("Phở", "Phở"), ("Ragù", "Ragù")]
