"""What is added to, or corrected in, stored answers as they are read."""

import polars as pl
import pytest

import unalike
from benchmarks.simulated_study import likert, questionnaire_page, rating_page, results_from, step
from tests.builders import refused
from tests.studies import CHECKS, of_steps
from unalike.report.study import study_report
from unalike.study.check import check_study
from unalike.study.folder import Study
from unalike.study.results.analyses import analyze_studies
from unalike.study.results.export import export_files
from unalike.study.results.reading import completed


@pytest.fixture
def stored_zeros(tmp_path):
    """Lists with one item that has tags, with two alike, and with one item."""
    items = pl.DataFrame(
        {"item_id": list("abcd"), "title": list("abcd"), "genres": ["x", "x", None, "y"]}
    )
    study = of_steps(tmp_path / "study", unalike.prepare(items=items, out=tmp_path / "catalog"))
    page = rating_page("pqr", q=[1, 2, 3])
    for shown, ids in zip(page.lists, ["ac", "abc", "a"], strict=True):
        shown.items, shown.metrics = list(ids), {"genres": 0.0, "binomial": 0.0}
    results = results_from([step("rating", "pqr", questions=[likert("q")])], [({}, [page])])
    results.designs["s"]["catalog"] = study.catalog.fingerprint
    return results, study


def test_a_stored_ild_of_one_item_is_null_and_a_true_zero_stays(stored_zeros, caplog):
    lists = completed(*stored_zeros).lists
    assert lists["genres"].to_list() == [None, 0, None]
    assert lists["binomial"].to_list() == [0, 0, 0]
    assert not caplog.text


def test_a_zero_that_no_catalog_can_explain_is_kept_with_a_notice(stored_zeros, caplog, tmp_path):
    results, study = stored_zeros
    (tmp_path / "catalog").rename(tmp_path / "gone")
    assert completed(results, Study(study.folder)).lists["genres"].to_list() == [0, 0, None]
    assert "kept for 2 lists" in caplog.text


VARIETY = {"variety": {"items": ["p", "q", "r"], "reversed": ["r"]}}
ITEMS = [likert(name) for name in "pqr"]


def test_a_score_is_the_mean_of_its_items_once_reversed_and_is_exported():
    rows = [(5, 4, 1), (1, 2, 4), (3, None, 1), (None, None, 2), (2, 2, 3), (4, 5, 2)]
    people = [({}, [questionnaire_page(p=p, q=q, r=r)]) for p, q, r in rows]
    results = results_from([step("questionnaire", questions=ITEMS)], people, scores=VARIETY)
    files = {name: b"".join(parts) for name, parts in export_files(results).items()}
    scores = pl.read_csv(files["answers.csv"]).filter(question="variety")
    assert scores["value"].to_list() == pytest.approx([14 / 3, 5 / 3, 4, None, 7 / 3, 13 / 3])
    assert scores["missing"].drop_nulls().to_list() == ["too_few_items"]
    assert b"The mean of p, q, r (reversed)" in files["codebook.csv"]

    analysis = analyze_studies({"s": results}, resamples=100)
    [reliability] = analysis.reliabilities
    # The four complete rows' items have sums of squares 10, 6.75 and 5, and their totals 58.75.
    assert reliability.alpha.value == pytest.approx(3 / 2 * (1 - 21.75 / 58.75))
    assert "Cronbach's alpha is 0.94" in "".join(study_report(analysis).findings())


def test_a_score_about_lists_is_compared_between_conditions():
    people = [({}, [rating_page("ab", p=[4, 2], q=[4 + n % 2, 1], r=[1, 5])]) for n in range(10)]
    results = results_from([step("rating", "ab", questions=ITEMS)], people, scores=VARIETY)
    rated = analyze_studies({"s": results}, resamples=100).steps["rating"].groups["Overall"]
    [pair] = rated.questions["variety"].pairs
    assert (pair.higher, pair.margin) == ("a", 0.5)
    assert pair.difference.value == pytest.approx((4 + 4.5 + 5 - 2 - 1 - 1) / 3)


def test_scores_and_translations_leave_the_design_as_it_is(tmp_path, sample):
    plain = of_steps(tmp_path / "a", sample, CHECKS)
    head = 'same_questions = ["nobody"]\nscores.s.items = ["x", "y"]'
    scored = of_steps(tmp_path / "b", sample, CHECKS, head=head)
    assert scored.design_id == plain.design_id
    warnings = "\n".join(check_study(scored).warnings)
    assert "scores.s: no step asks all of x, y" in warnings
    assert "no step or question has the id 'nobody'" in warnings
    with refused("'z' is in `reversed`, but not in `items`"):
        _ = of_steps(tmp_path / "c", sample, head=head + '\nscores.s.reversed = ["z"]').scores


def test_items_on_different_scales_make_no_score():
    steps = [step("questionnaire", questions=[*ITEMS[:2], likert("r", points=7)])]
    with refused("same number of options"):
        results_from(steps, [({}, [questionnaire_page(p=1, q=1, r=1)])], scores=VARIETY)
