"""The closing section of a report, which explains its intervals and verdicts."""

from unalike.report.document import Section

SHARED_LISTS = (
    "Claims about metrics are meant to hold for other lists too. Each list that several "
    "participants judged is therefore left out in turn, and the resulting jackknife variance is "
    "added to the variance over participants."
)
RATINGS = (
    "A mixed model's intervals come from the model, not from the bootstrap. Rank tests use "
    "mid-ranks and a correction for ties, drop zero differences, and report Z as negative, as SPSS "
    "does."
)
GROUPS = (
    "A difference between groups of participants is reported only if it is also significant when "
    "the groups may have unequal variances. That check uses Welch's standard errors for a model, "
    "and the Brunner–Munzel test for ranks."
)
_VERDICTS = (
    "A pair is called different if its Holm-adjusted p is below .05. Otherwise it is called "
    "equivalent if two one-sided tests, also Holm-adjusted, put the difference within the stated "
    "margin. Any other pair is inconclusive, which is no evidence that the two are the same. Each "
    "family of comparisons is adjusted separately."
)
_ORIGINAL_STUDIES = (
    "A test marked “original” follows the procedure of the original studies, by Dokoupil, Boratto "
    "and Peska (2024) and by Ge, Jannach, Gedikli and Hepp (2012). It is given for comparison "
    "only, and no finding depends on it."
)


def notes_section(resamples: int, seed: int, *notes: str) -> Section:
    """Explain what holds for every analysis, with further `notes` on the analyses at hand."""
    intervals = (
        f"Square brackets hold 95% confidence intervals. They come from {resamples:,} bootstrap "
        f"resamples of whole participants (seed {seed}), because one participant's answers are "
        "not independent. Intervals and bootstrap tests use Student's t. In small samples, an "
        "exact or permutation test is used, and the interval is widened to agree with that test."
    )
    return Section("Statistical notes", [intervals, *notes, _VERDICTS, _ORIGINAL_STUDIES])
