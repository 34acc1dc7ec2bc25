"""What a reader sees: sentences, units, and tables on paper and in a terminal."""

import csv
import io
import re
from dataclasses import replace
from functools import partial

import polars as pl
import pytest

import unalike
from tests.builders import refused
from tests.studies import CHOICE, ELICITATION, from_template, of_steps, results_of
from unalike.analysis.bootstrap import Estimate
from unalike.cli.reports import Delivery
from unalike.report.document import Document, Figure, Section, Table
from unalike.report.output import as_csv, as_html, drawn
from unalike.report.ratings import ratings_report
from unalike.report.study import study_report
from unalike.report.wording import Count, Points, as_share, in_unit, percent, written
from unalike.study.results.analyses import analyze_studies
from unalike.study.results.export import export_files

A4_TEXT_WIDTH = 680  # 210 mm less two margins of 15 mm, in CSS pixels.
WIDE = Table(
    "wide",
    "A wide table.",
    ["Name", *(f"Measure {n}" for n in range(20))],
    [["W" * 90, *(Estimate(100.0 + n, -200.0 - n, 300.0 + n) for n in range(20))]],
)


@pytest.fixture(scope="module")
def report(studies):
    return study_report(analyze_studies({"s": studies["perception"]}, resamples=100))


def named(document, kind, name):
    return next(block for *_, block in document.numbered(kind) if block.name == name)


def words_of(document):
    """All of a report's text but its figures."""
    blocks = [block for section in document.sections for block in section.blocks]
    texts = [*document.findings(), *(block for block in blocks if isinstance(block, str))]
    for *_, table in document.numbered(Table):
        texts += [table.caption, *table.columns, *table.notes()]
        texts += [cell for row in table.written() for cell in row]
    return " | ".join(texts)


def test_every_cell_is_printed_within_the_page(studies, chromium):
    analysis = analyze_studies({"s": studies["perception"]}, "diversity_meaning", resamples=100)
    tables = [table for *_, table in study_report(analysis).numbered(Table)]
    tables.append(replace(WIDE, folded=True))
    page = chromium.new_page(viewport={"width": A4_TEXT_WIDTH, "height": 900})
    page.set_content(as_html(Document("Tables", [Section("All", tables)])))
    folded = page.locator("figure").last
    assert not folded.locator("td").first.is_visible()
    folded.locator("summary").click()
    assert folded.locator("td").first.is_visible()
    folded.locator("summary").click()

    page.emulate_media(media="print")
    boxes = page.eval_on_selector_all(
        "th, td",
        "cells => cells.map(cell => [cell.getBoundingClientRect().right, cell.scrollWidth - "
        "cell.clientWidth])",
    )
    assert all(0 < right <= A4_TEXT_WIDTH + 1 and spill <= 1 for right, spill in boxes)
    for table, printed in zip(tables, page.locator("figure").all_inner_texts(), strict=True):
        assert all(cell in printed for row in table.written() for cell in row)


def test_a_narrow_terminal_shows_every_number(capsys, monkeypatch):
    monkeypatch.setattr("unalike.cli.reports._PIPED_TABLE_WIDTH", 80)
    Delivery(None, None, False)(None, lambda _: Document("T", [Section("S", [WIDE])]))
    shown = capsys.readouterr().out
    assert all(f"{number + n}.00" in shown for number in (100, 200, 300) for n in range(20))


def test_shares_are_written_as_percentages_and_exported_as_proportions():
    loss = Estimate(0.04, -0.012, 0.092)
    assert percent(loss) == "4.0% (95% CI −1.2% to 9.2%)"
    assert written(as_share(loss)) == "4.0% [−1.2, 9.2]"
    assert written(in_unit(Points, loss)) == "4.0 pp [−1.2, 9.2]"
    table = Table("t", "", ["Loss", "Count"], [(as_share(loss), Count.of(1200, 4800))])
    assert table.written()[0][1] == "1,200 (25.0%)"
    assert as_csv(table).splitlines()[1] == b"0.04,-0.012,0.092,1200"


def test_a_percentage_in_the_findings_is_the_same_in_a_table_and_on_its_axis(report):
    cells = [
        cell for *_, table in report.numbered(Table) for row in table.written() for cell in row
    ]
    said = re.findall(r"\d+\.\d%(?= \(95% CI)", " ".join(report.findings()))
    assert said
    assert set(said) <= {cell.split(" ")[0] for cell in cells}
    assert "50%</text>" in drawn(named(report, Figure, "magnitude metrics"), "svg").decode()


def test_each_count_has_a_cell_of_its_own(studies, report):
    given = studies["perception"].answers.filter(question="domain_familiarity")["value"]
    rows = named(report, Table, "before counts").rows
    counts = [count for question, _, count in rows if "domain_familiarity" in question]
    assert counts == [(given == option).sum() for option in range(1, 6)]


@pytest.mark.parametrize("template", ["perception", "placement"])
@pytest.mark.parametrize(
    "others", [[], ["no_consent", "screened_out", "unfit_device", "unfinished"]]
)
def test_one_of_anything_is_singular(studies, template, others):
    results = studies[template]
    statuses = pl.Series(["finished", *others])
    people = results.participants[: len(statuses)].with_columns(status=statuses)
    analysis = analyze_studies({"s": replace(results, participants=people)}, resamples=100)
    plural = r"are|were|have|people|participants|pairs|lists|times|answers|choices|metrics"
    assert not re.findall(
        rf"(?<![\d.,])1 (?:\w+ )?(?:{plural})\b", words_of(study_report(analysis))
    )


def test_a_study_without_placement_never_mentions_it(report):
    assert not re.findall(r"(?i)\bplacement|genre of|genre as", words_of(report))


def test_a_finding_on_ratings_has_a_line_for_each_statement():
    answers = pl.DataFrame({"a": [5, 4] * 6, "b": [3, 3, 2] * 4, "c": [1] * 12})
    ratings = unalike.analyze_ratings(answers, answer=["a", "b", "c"])
    [finding] = ratings_report("f", "diversity", ratings, 2000, 0).findings()
    statement, *details = finding.split("\n")
    assert statement.startswith(
        "Diversity: the conditions differ significantly (Friedman χ²(2) = 24"
    )
    assert details == [
        "The mean is 4.50 for “a”, 2.67 for “b” and 1.00 for “c”.",
        "“a” was rated higher than “b” and “c”.",
        "“b” was rated higher than “c”.",
    ]


def test_pooling_unlike_studies_neither_adds_findings_nor_loses_any(studies, sample, tmp_path):
    comparison = results_of(from_template(tmp_path, "comparison", sample), 6)
    both = {"placement": studies["placement"], "comparison": comparison}
    findings = study_report(analyze_studies(both, resamples=100)).findings()
    assert not any(finding.startswith("Pleased") for finding in findings)
    [accuracy] = [finding for finding in findings if finding.startswith("Perceived accuracy")]
    assert "15 pairs" not in accuracy
    assert any(finding.startswith("Diversity (placement)") for finding in findings)
    assert "H1 (placement) is" in "".join(findings)


def codebook_of(results):
    return b"".join(export_files(results)["codebook.csv"]).decode("utf-8-sig")


def test_the_codebook_names_the_genres(studies):
    codebook = codebook_of(studies["placement"])
    assert "{" not in codebook
    assert "Recommended for you: [Action / Romance / Comedy / Animation]" in codebook


def test_the_codebook_spells_out_a_factors_texts(sample, tmp_path):
    head = '[between.framing]\nperson.texts.source = "Ann"\nmachine.texts.source = "a robot"\n'
    choice = CHOICE.replace('"Choose"', '"Choose from {source}"')
    codebook = codebook_of(
        results_of(of_steps(tmp_path, sample, ELICITATION, choice, head=head), 1)
    )
    [line] = [row for row in csv.DictReader(io.StringIO(codebook)) if row["question"] == "chosen"]
    assert line["description"] == "Choose from [Ann / a robot]"
    assert "{" not in codebook


def test_a_report_without_real_answers_replaces_only_its_like(tmp_path):
    deliver = partial(Delivery(tmp_path / "report.html", None, False), None)
    deliver(lambda _: Document("First plan", [], banner="A plan."))
    deliver(lambda _: Document("Second plan", [], banner="A plan."))
    assert "Second plan" in (tmp_path / "report.html").read_text("utf-8")
    deliver(lambda _: Document("Real answers", []))
    with refused("may report on people"):
        deliver(lambda _: Document("Third plan", [], banner="A plan."))


def test_learning_writes_files_for_a_paper(command, tmp_path):
    rows = [(p, n, (7 * p + 11 * n) % 31) for p in range(20) for n in range(3)]
    table = pl.DataFrame(rows, ["id", "list", "genres"], orient="row")
    table.with_columns(diversity=pl.col("genres") // 7).write_csv(tmp_path / "answers.csv")
    options = ["--participant", "id", "--resamples", 100, "--files", "paper"]
    assert command("study", "learn", "answers.csv", *options).returncode == 0
    written_files = {file.name for file in (tmp_path / "paper").iterdir()}
    assert {"figure-01-model.pdf", "table-01-weights.tex", "table-02-accuracy.csv"} <= written_files
