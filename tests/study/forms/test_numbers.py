import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from tests.questionnaires import NUMBERS
from unalike.study.forms.numbers import UnclearNumberError, marks_of, read_number


@pytest.mark.parametrize(("language", "typed", "expected"), NUMBERS)
def test_a_number_is_read_by_the_language_or_asked_again(language, typed, expected):
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=typed[:1]) as refusal:
            read_number(typed, marks_of(language))
        assert isinstance(refusal.value, UnclearNumberError) == (expected == "unclear")
    else:
        assert read_number(typed, marks_of(language)) == expected


@given(
    st.sampled_from(["en", "de", "de-CH", "fr", "hi", "sv", "pt-BR", "cs", "ja"]),
    st.decimals(-(10**9), 10**9, places=3),
)
def test_it_reads_what_cldr_writes(language, number):
    written = format_decimal(number, locale=language.replace("-", "_"))
    assert read_number(written, marks_of(language)) == float(number)
