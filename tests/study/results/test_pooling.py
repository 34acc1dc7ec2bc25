"""A pooled report compares only what people met alike."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import unalike
from benchmarks.simulated_study import (
    choice_page,
    likert,
    questionnaire_page,
    rating_page,
    results_from,
    step,
)
from tests.builders import refused
from unalike.report.study import study_report
from unalike.study.results.analyses import analyze_studies


def analysed(*studies, **options):
    named = {next(iter(results.designs)): results for results in studies}
    return analyze_studies(named, resamples=200, **options)


def said(analysis):
    return "\n".join(study_report(analysis).findings())


def chosen(name, title="Most diverse?", **counts):
    offered = list(counts)
    people = [({}, [choice_page(offered, each)]) for each in offered for _ in range(counts[each])]
    return results_from([step("choice", offered, title=title)], people, name)


def test_nobody_rejects_an_option_that_they_never_saw():
    analysis = analysed(chosen("films", genres=7, latent=5), chosen("books", genres=40, text=40))
    choices = analysis.steps["choice"].groups["Overall"].choices
    pairs = {frozenset([pair.a, pair.b]): pair for pair in choices.pairs}
    assert frozenset(["latent", "text"]) not in pairs
    films = pairs[frozenset(["genres", "latent"])]
    assert (films.n, films.verdict) == (12, "inconclusive")
    assert films.p == pytest.approx(stats.binomtest(7, 12).pvalue)
    latent = next(option for option in choices.options if option.name == "latent")
    assert (latent.offered, latent.share.value, latent.chance) == (12, pytest.approx(5 / 12), 0.5)
    # The two studies share one option, so their χ² add up.
    assert (choices.omnibus.chi2, choices.omnibus.df) == (pytest.approx(2 / 6), 2)
    assert not analysis.group_differences


def test_a_table_of_choices_can_say_what_was_offered():
    rows = [("a; b", "a")] * 7 + [("a; b", "b")] * 5 + [("a,c d", "a"), ("a,c d", "c d")] * 40
    table = pl.DataFrame(rows, ["shown", "pick"], orient="row")
    result = unalike.analyze_choices(table, choice="pick", offered="shown", margin=0.3)
    assert [(pair.a, pair.b, pair.n, pair.verdict) for pair in result.pairs] == [
        ("a", "b", 12, "inconclusive"),
        ("a", "c d", 80, "equivalent"),
    ]
    with refused("not among the row's options"):
        unalike.analyze_choices(
            table.with_columns(shown=pl.lit("a|b")), choice="pick", offered="shown"
        )


def rated(name, text, points=5, **options):
    steps = [step("rating", "ab", questions=[likert("varied", text, points), likert("good")])]
    people = [({}, [rating_page("ab", varied=[1, 3 + n % 2], good=[3, 3])]) for n in range(8)]
    return results_from(steps, people, name, **options)


def test_a_reworded_question_is_not_pooled():
    analysis = analysed(rated("old", "It was varied"), rated("new", "It was all the same"))
    groups = analysis.steps["rating"].groups
    assert {label: group.wording.get("varied") for label, group in groups.items()} == {
        "old": "It was varied",
        "new": "It was all the same",
        "Overall": None,
    }
    assert 'same_questions = ["varied"]' in said(analysis)


@pytest.mark.parametrize("declared", [True, ["varied"], ["rating"], ["rating.varied"]])
def test_a_translation_is_pooled_under_the_original_wording(declared):
    english = rated("en", "It was varied")
    german = rated("de", "Sie war vielfältig", same_questions=declared)
    analysis = analysed(english, german)
    overall = analysis.steps["rating"].groups["Overall"]
    assert (overall.wording["varied"], overall.questions["varied"].n) == ("It was varied", 16)
    assert "declares them the same: varied (rating)" in said(analysis)


def test_a_declaration_covers_neither_another_scale_nor_other_studies():
    english = rated("en", "It was varied")
    longer = rated("de", "Sie war vielfältig", points=7, same_questions=True)
    german = rated("de", "Sie war vielfältig", same_questions=True)
    assert analysed(english, longer).not_pooled == ["varied (rating)"]
    assert analysed(english, german, rated("x", "It was dull")).not_pooled == ["varied (rating)"]


def test_a_grid_is_reworded_by_its_heading():
    def asked(name, heading):
        grid = {"type": "grid", "text": heading, "options": ["no", "yes"]}
        steps = [step("questionnaire", questions=[grid | {"rows": [{"id": "q", "text": "Age"}]}])]
        return results_from(steps, [({}, [questionnaire_page(q=1)])], name)

    assert analysed(asked("a", "Did it matter?"), asked("b", "Did you ignore it?")).not_pooled


def test_a_choice_under_another_title_is_reported_apart():
    analysis = analysed(chosen("most", a=20, b=2), chosen("least", "Least diverse?", a=2, b=20))
    assert list(analysis.steps["choice"].groups) == ["least", "most"]
    findings = dict(study_report(analysis).summary())["Choices: least"]
    assert findings[0].startswith("Participants chose “b” 20 times and “a” 2 times.")


def with_relevance(gap):
    random = np.random.default_rng(0)
    levels = random.normal(0.98, 0.005, (300, 1)) + random.normal(0, 0.001, (300, 2)) + [gap, 0]
    people = [
        ({}, [choice_page(["a", "b"], "ab"[n % 2], list(row))]) for n, row in enumerate(levels)
    ]
    return results_from([step("choice", "ab")], people), levels


def test_the_margin_of_relevance_follows_its_spread():
    results, levels = with_relevance(0)
    analysis = analysed(results)
    [pair] = analysis.steps["choice"].groups["Overall"].relevance_pairs
    assert pair.margin == pytest.approx(0.2 * np.sqrt(levels.var(axis=0, ddof=1).mean()))
    assert "were equally relevant" in said(analysis)


def test_lists_that_differ_within_the_margin_are_not_called_equally_relevant():
    analysis = analysed(with_relevance(0.007)[0], margins={"relevance": 0.01})
    [pair] = analysis.steps["choice"].groups["Overall"].relevance_pairs
    assert (pair.margin, pair.verdict) == (0.01, "different")
    assert "equally relevant" not in said(analysis)
    assert "“a” was more relevant than “b”" in said(analysis)


def test_another_studys_conditions_do_not_change_a_questions_test():
    def rated(name, conditions, question):
        answers = np.random.default_rng(0).integers(1, 6, (30, len(conditions)))
        people = [({}, [rating_page(conditions, **{question: row})]) for row in answers]
        rating = step("rating", conditions, questions=[likert(question)])
        return results_from([rating], people, name)

    novelty, surprise = rated("a", ["x", "y"], "novelty"), rated("b", ["p", "q", "r"], "surprise")
    alone, pooled = (
        analysis.steps["rating"].groups["Overall"].questions["novelty"]
        for analysis in (analysed(novelty), analysed(novelty, surprise))
    )
    assert pooled.omnibus == alone.omnibus
    assert [(pair.a, pair.b, pair.p) for pair in pooled.pairs] == [("x", "y", alone.pairs[0].p)]
