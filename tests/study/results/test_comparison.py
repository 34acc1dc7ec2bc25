"""The comparison template, judged on bots' simulated answers."""

from tests.studies import from_template, results_of
from unalike.report.study import study_report
from unalike.study.results.analyses import analyze_studies

SCALES = ["perceived_accuracy", "perceived_diversity", "perceived_novelty", "satisfaction"]
SWAP = 'method = "swap", metric = "binomial", max_loss = 0.05'


def analysed(folder, sample, second):
    results = results_of(from_template(folder, "comparison", sample, (SWAP, second)), 80, genres=1)
    assert results.participants["rating.order"].value_counts()["count"].to_list() == [40, 40]
    return analyze_studies({"s": results}, resamples=100)


def winner(analysis):
    [pair] = analysis.steps["rating"].groups["Overall"].questions["perceived_diversity"].pairs
    return pair.higher


def test_a_planted_difference_is_found_and_each_scale_has_one_finding(tmp_path, sample):
    analysis = analysed(tmp_path, sample, 'metric = "genres", alpha = 0.9')
    assert winner(analysis) == "diversified"
    findings = study_report(analysis).sections[1].findings
    assert [finding.partition(":")[0].lower().replace(" ", "_") for finding in findings] == SCALES


def test_identical_recommenders_do_not_differ(tmp_path, sample):
    assert winner(analysed(tmp_path, sample, "")) is None
