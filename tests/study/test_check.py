from json import dumps

import polars as pl
import pytest

import unalike
from tests.builders import refused
from tests.studies import CHOICE, ELICITATION, from_template, of_steps
from unalike.study.check import check_study
from unalike.study.folder import Study
from unalike.study.scaffold import new_study


def smaller(sample, folder, rows=None, without=()):
    items = sample.items[:rows].drop(*without)
    entries = sample.ratings[:, :rows].tocoo()
    ratings = {"user_id": entries.row, "item_id": items["item_id"][entries.col]}
    return unalike.prepare(items=items, ratings=pl.DataFrame(ratings), out=folder, noun="book")


@pytest.mark.parametrize("template", ["perception", "placement", "comparison"])
def test_a_new_study_lacks_only_its_code_and_consent_text(tmp_path, sample, template):
    new_study(tmp_path / "new", template, sample)
    errors, [code, consent] = check_study(Study(tmp_path / "new"))
    assert (errors, "codes.finished" in code, "'consent'" in consent) == ([], True, True)
    assert check_study(from_template(tmp_path / "filled", template, sample)) == ([], [])
    with refused("exists already"):
        new_study(tmp_path / "new", template, sample)


def test_a_catalog_with_no_plots_gets_another_metric(tmp_path, sample, caplog):
    catalog = smaller(sample, tmp_path / "c", without=["text"])
    study = from_template(tmp_path / "s", "perception", catalog)
    assert "no descriptions, so 'tags' stands in" in caplog.text
    assert list(study.design.steps[3].conditions) == ["ratings", "tags", "binomial"]
    assert "have you read and liked" in study.design.steps[2].title
    assert check_study(study) == ([], [])
    [error] = check_study(of_steps(tmp_path / "t", catalog, ELICITATION, CHOICE)).errors
    assert "The metric 'text' needs" in error


def test_too_few_items(tmp_path, sample):
    catalog = smaller(sample, tmp_path / "c", rows=50)
    [error] = check_study(from_template(tmp_path / "s", "perception", catalog)).errors
    assert error.startswith("Step 'rounds': Too few items")
    with refused("Too few items"):
        new_study(tmp_path / "p", "placement", catalog)


@pytest.mark.parametrize(
    ("template", "old", "new", "finding"),
    [
        ("perception", "List {number}", "Liste {Nummer}", "nothing fills in {Nummer}"),
        ("perception", "only_on = 3", "only_on = 4", "never asks 'check_last_block'"),
        ("perception", "alpha = 0.1", "alpha = 0", "none is diversified"),
        ("placement", "rotate = true", "rotate = false", "Confounded: each placement"),
        ("perception", '{ metric = "text" }', '{ metric = "ratings" }', "are the same"),
        ("placement", 'no_consent = ""', 'no_consent = "C0MPL3TE"', "gives the completion code"),
        ("placement", "Please rate", "Enter C0MPL3TE and rate", "gives the completion code"),
        (
            "perception",
            "# [between.length]\n# short = { k = 6 }\n# ",
            "[between.length]\na = {}\n",
            "No step uses",
        ),
    ],
)
def test_what_would_spoil_a_study(tmp_path, sample, template, old, new, finding):
    errors, warnings = check_study(from_template(tmp_path, template, sample, (old, new)))
    assert (errors, finding in "\n".join(warnings)) == ([], True)


def test_options_that_only_change_together_are_confounded(tmp_path, sample):
    step = """
    [[steps]]
    type = "choice"
    title = "?"
    conditions = { a = { metric = "text", alpha = 0.1 }, b = { metric = "tags", alpha = 0.5 } }
    """
    warnings = check_study(of_steps(tmp_path, sample, ELICITATION, step)).warnings
    assert "Confounded: alpha and metric" in "\n".join(warnings)


def test_a_factor_that_the_rounds_weights_would_override(tmp_path, sample):
    factor = ("[scales]", "[between.a]\nlo.alpha = 0.1\nhi.alpha = 0.9\n[scales]")
    study = from_template(tmp_path, "perception", sample, factor, ("rounds = 6", 'between = ["a"]'))
    assert "override alpha of the factor 'a'" in check_study(study).warnings[0]


def test_an_edited_list_with_an_unknown_item(tmp_path, sample):
    from_template(tmp_path, "placement", sample)
    file = tmp_path / "lists.toml"
    file.write_text(file.read_text("utf-8").replace("known = [", 'known = ["x",', 1), "utf-8")
    [error] = check_study(Study(tmp_path)).errors
    assert "lists.toml, Action: the catalog lacks the ids 'x'" in error


def test_checks_follow_their_labels_when_a_scale_is_reversed(tmp_path, sample):
    scale = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]
    study = from_template(tmp_path, "perception", sample, (dumps(scale), dumps(scale[::-1])))
    asked = (p for s in study.design.steps for q in getattr(s, "questions", ()) for p in q.parts())
    assert [part.pass_if for part in asked if part.pass_if] == [[4], [2], [1, 2], [1, 2]]
