import csv
import io
import json
import re
from collections import Counter
from dataclasses import asdict, replace

import numpy as np
import polars as pl
import pytest

import unalike
from tests import literal
from tests.builders import refused
from tests.studies import edited, from_template, results_of
from unalike.report.document import Table
from unalike.report.output import as_html, drawn, paper_files
from unalike.report.plan import plan_report
from unalike.report.prestudy import prestudy_report
from unalike.report.ratings import ratings_report
from unalike.report.study import study_report
from unalike.study.plan import plan_study
from unalike.study.power import simulated_lists
from unalike.study.results.analyses import analyze_studies
from unalike.study.results.learning import learn_from_studies


def rendered(analysis):
    json.dumps(asdict(analysis), allow_nan=False)
    text = re.sub("<[^>]*>", " ", as_html(study_report(analysis)))
    assert not re.search(r"\b(nan|NaN|inf|None)\b", text)
    return text


def test_the_perception_report_matches_the_answers(studies):
    results = studies["perception"]
    analysis = analyze_studies({"films": results})
    steps = {name: step.groups["Overall"] for name, step in analysis.steps.items()}
    chosen = Counter(results.answers.filter(question="chosen")["text"])
    assert {option.name: option.count for option in steps["choice"].choices.options} == chosen
    assert steps["choice"].against_metrics.metrics.rows[0].pairs == 2 * 45
    placed = results.answers.filter(question="position").join(results.lists, on="list_id")
    [overall] = steps["magnitude"].overall.rows
    assert overall.absolute.value == pytest.approx(
        np.corrcoef(placed["value"], placed["alpha"])[0, 1]
    )
    assert steps["magnitude"].against_metrics.metrics.best("relative").name == "genres"
    picks = results.answers.filter(question="picked", condition="fixed")["value"].sum()
    assert steps["rounds"].picks.conditions[1].mean.value == pytest.approx(picks / 45 / 6)
    assert "Simulated" in rendered(analysis)


def test_the_placement_report_finds_the_plain_list_least_diverse(studies):
    analysis = analyze_studies({"films": studies["placement"]})
    pairs = analysis.steps["rating"].groups["Overall"].models["diversity"].pairs_of_these_lists
    assert [pair.higher for pair in pairs if pair.b == "without"] == [
        "bottom",
        "middle",
        "dispersed",
    ]
    assert "H3 is" in rendered(analysis)


@pytest.mark.slow
def test_studies_and_answers_split_the_results(studies):
    both = analyze_studies(studies)
    assert {name: flow.analysed for name, flow in both.flow.items()} == {
        "perception": 45,
        "placement": 45,
        "Overall": 90,
    }
    assert "pool them" in rendered(both)
    split = analyze_studies({"s": studies["perception"]}, split="domain_familiarity")
    given = Counter(studies["perception"].answers.filter(question="domain_familiarity")["value"])
    assert [flow.analysed for flow in split.flow.values()] == [
        *(given[n] for n in sorted(given)),
        45,
    ]
    assert "Between groups" in rendered(split)
    with refused("Did you mean 'domain_familiarity'"):
        analyze_studies(studies, split="domain_familiar")


def test_two_designs_are_never_pooled_silently(studies):
    results = studies["placement"]
    [(name, frozen)] = results.designs.items()
    people = results.participants.with_columns(design=pl.Series([name] * 40 + ["later"] * 5))
    edited = replace(results, participants=people, designs={name: frozen, "later": frozen})
    groups = analyze_studies({"s": edited}).steps["rating"].groups
    assert [group.questions["diversity"].n for group in groups.values()] == [40, 5, 45]


@pytest.mark.parametrize("template", ["placement", "perception"])
def test_answers_to_other_options_are_not_pooled(studies, template):
    results = studies[template]
    [(name, frozen)] = results.designs.items()
    later = json.loads(json.dumps(frozen))
    for question in (q for step in later["design"]["steps"] for q in step.get("questions", ())):
        if question["id"] in ("diversity", "grid"):
            question["options"].reverse()
    people = results.participants.with_columns(design=pl.Series([name] * 30 + ["later"] * 15))
    analysis = analyze_studies(
        {"s": replace(results, participants=people, designs={name: frozen, "later": later})}
    )
    step = analysis.steps["rating" if template == "placement" else "rounds"]
    asked = [getattr(own, "questionnaire", own).questions for own in step.groups.values()]
    assert ["diversity" in own for own in asked] == [True, True, False]
    assert "left out of Overall" in rendered(analysis)


def test_a_renamed_question_is_not_passed_over_silently(sample, tmp_path):
    study = from_template(tmp_path, "placement", sample, ('id = "diversity"', 'id = "vielfalt"'))
    results = {"s": results_of(study, 4)}
    assert "H1 is untested" in rendered(analyze_studies(results))
    with refused("`answer`.*vielfalt"):
        learn_from_studies(results)


def test_one_genre_tastes_can_be_left_out(studies):
    results = studies["placement"]
    narrow = pl.col("participant") == results.participants["participant"][0]
    ticked = pl.when(narrow).then(pl.col("page") == 1).otherwise(True).cast(float)
    answers = results.answers.with_columns(
        value=pl.when(question="liked").then(ticked).otherwise("value")
    )
    flow = analyze_studies({"s": replace(results, answers=answers)}, exclude_one_genre=True).flow
    assert flow["Overall"].left_out == {"one_genre": 1}


@pytest.mark.parametrize("template", ["perception", "placement"])
@pytest.mark.parametrize(
    ("people", "constant", "reason"),
    [
        (0, False, "Nothing can be computed"),
        (1, False, "needs"),
        (3, False, "at least 5"),
        (9, True, "same answer in all"),
    ],
)
def test_too_little_data_gets_a_reason(studies, template, people, constant, reason):
    results = studies[template]
    answers = results.answers.with_columns(value=pl.lit(1.0)) if constant else results.answers
    few = replace(results, participants=results.participants[:people], answers=answers)
    assert reason in rendered(analyze_studies({"s": few}))


MORE_QUESTIONS = """[[steps.questions]]
type = "single"
id = "mood"
text = "Which mood?"
options = ["Light", "Dark"]

[[steps.closing_questions]]
type = "likert"
id = "effort"
text = "Was it hard?"
options = ["No", "Yes"]

[[steps.closing_questions]]"""


def test_every_question_in_the_codebook_is_reported_or_named(studies, sample, tmp_path):
    edit = ("[[steps.closing_questions]]", MORE_QUESTIONS)
    fuller = results_of(from_template(tmp_path, "placement", sample, edit), 6)
    measured = {"consent": ["consent", "window_width", "window_height"]}
    for results, unanalysed in [
        (studies["perception"], {"elicitation": ["liked"], "after": ["other_cues", "comments"]}),
        (fuller, {"placement": ["liked"], "rating": ["comments"]}),
    ]:
        analysis = analyze_studies({"s": results}, resamples=100)
        assert analysis.export_only == measured | unanalysed
        tables = [table for *_, table in study_report(analysis).numbered(Table)]
        cells = {str(cell) for table in tables for row in table.rows for cell in row}
        cells |= {column for table in tables for column in table.columns}
        named = {word for cell in cells for word in re.findall(r"\w+", cell)}
        headings = {"chosen": "Chosen", "position": "simultaneous", "picked": "picks per round"}
        for question in results.tables()["codebook"]["question"].drop_nulls():
            heading = headings.get(question, question.replace("weight_", "Final "))
            assert heading in named | cells
    steps = {name: step.groups["Overall"] for name, step in analysis.steps.items()}
    for question, tallies in {
        "mood": steps["rating"].tallies,
        "effort": steps["rating.questionnaire"],
        "reaction": steps["placement"],
    }.items():
        given = Counter(fuller.answers.filter(question=question, value=1)["condition"])
        own = [tally for tally in tallies if tally.question == question]
        assert +Counter({each.condition: next(iter(each.counts.values())) for each in own}) == given


def test_every_margin_can_be_set(studies):
    names = ["ratings", "choices", "picks", "relevance", "correlation", "concordance"]
    given = {name: number / 100 for number, name in enumerate(names, start=1)}
    analysis = analyze_studies({"s": studies["perception"]}, resamples=100, margins=given)
    steps = {name: step.groups["Overall"] for name, step in analysis.steps.items()}
    families = [
        steps["rounds"].questionnaire.questions["diversity"].pairs,
        steps["choice"].choices.pairs,
        steps["rounds"].picks.pairs,
        steps["choice"].relevance_pairs,
        steps["magnitude"].by_condition.absolute,
        steps["choice"].against_metrics.metrics.concordance,
    ]
    assert [family[0].margin for family in families] == list(given.values())
    with refused("Did you mean 'picks'"):
        analyze_studies(studies, margins={"pick": 1})
    with refused("choices must lie above 0 and below 1"):
        analyze_studies(studies, margins={"choices": 10})


def test_the_flow_and_the_methods_count_everybody(studies):
    results = studies["perception"]
    people = results.participants.with_columns(
        status=pl.Series(["no_consent"] + ["unfinished"] * 4 + ["finished"] * 40),
        excluded=pl.Series([False] * 42 + [True] * 3),
    )
    report = study_report(
        analyze_studies({"s": replace(results, participants=people)}, resamples=100)
    )
    diagram = drawn(report.sections[0].blocks[0], "svg").decode()
    assert re.findall(r"(?:n =|[a-z]:) (\d+)</text>", diagram) == ["45", "1", "4", "40", "3", "37"]
    sample, procedure, exclusions, tests = report.sections[-2].blocks
    assert "37 were analysed" in sample
    assert "The answers were analysed with unalike" in sample
    assert "1 did not consent, 4 did not finish and 3 failed attention checks" in sample
    assert "“text” (metric = text), “binomial” (metric = binomial), all with k = 8" in procedure
    assert "after 2 failures in the 4 attention checks" in exclusions
    assert "exact binomial tests" in tests


def test_a_plan_says_the_same_before_any_data(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(simulated_lists, "_PEOPLE", 16)
    study = from_template(tmp_path, "placement", sample)
    with refused("how many you will recruit"):
        plan_study(study)
    study = edited(tmp_path, ("target = 0", "target = 45"))
    plan = plan_study(study, dropout=0.1, studies=10, noise=1)
    assert (plan.recruited, plan.analysed, plan.power.participants) == (50, 45, [25, 37, 50])
    report = study_report(analyze_studies({"s": results_of(study, 1)}, resamples=100))
    afterwards = [re.sub(r"\b(was|were)\b", "will be", text) for text in report.sections[-2].blocks]
    assert plan_report(plan).findings()[1:4] == afterwards[1:]
    assert study.design_id in as_html(plan_report(plan))
    assert "for the question “diversity” alone" in as_html(plan_report(plan))


def test_markup_stays_text_in_html_latex_and_csv():
    names = ["<script>$x^$", r"=A1\input{a}_%"]
    frame = pl.DataFrame(dict(zip(names, ([1, 2], [3, 3]), strict=True)))
    ratings = unalike.analyze_ratings(frame, answer=names)
    document = ratings_report(names[0], "../q", ratings, 2000, 0)
    page, files = as_html(document), paper_files(document)
    assert ("<script" in page, "&lt;script&gt;$x^$" in page) == (False, True)
    assert not re.search(r'(src|href)="(?!#|data:)', page)
    assert rb"=A1\textbackslash{}input\{a\}\_\%" in files["table-01-q-means.tex"]
    rows = list(csv.DictReader(io.StringIO(files["table-01-q-means.csv"].decode())))
    assert (rows[1]["Condition"], float(rows[1]["Mean"])) == (f"'{names[1]}", 3)
    assert files["figure-01-q.pdf"].startswith(b"%PDF")


def test_the_prestudy_follows_the_definitions(sample):
    study = unalike.prestudy(sample, ["The Matrix"], users=sample.info.n_users)
    users = sample.user_ids.values[np.diff(sample.likes().indptr) > 0]
    top = unalike.recommend(sample, users=users, k=10, alpha=0, pool=unalike.Pool(10, 0))
    values = unalike.measure(top, sample)
    expected = np.corrcoef(values["genres"], values["text"])[0, 1]
    assert study.correlations["genres"]["text"] == pytest.approx(expected)

    ild, item = literal.Ild(sample.ratings.T.toarray()), sample.titles.resolve("The Matrix")
    others = (n for n in range(len(sample)) if n != item and ild.has_data(n))
    nearest = sorted(others, key=lambda other: ild.distance(item, other))
    [found] = study.neighbours.values()
    assert [each.title for each in found["ratings"]] == [
        sample.titles.label(nearest[n]) for n in (0, 9, 99)
    ]
    assert "The neighbours of" in as_html(prestudy_report(study))
