"""Numbers written as text: decimal and thousands marks, and ids that a spreadsheet rounded."""

import polars as pl

DECIMAL_MARKS = ("auto", ".", ",")
_SAMPLE = 1000
_SPACED = r"^[-+]?\d{1,3}([ '’]\d{3})+([.,]\d+)?$"
_SCIENTIFIC = r"^\d([.,]\d+)?[Ee]\+(1[1-9]|[2-9]\d)$"  # Excel does this from 12 digits on.
# Excel shows 6 digits of a long number and keeps 15. For each of the two: the digits left, the
# smallest number affected, and how many distinct ids must end in zeros to rule out chance.
_ROUNDINGS = ((6, 10**11, 2), (15, 10**15, 5))


def tidied(text: pl.Series) -> pl.Series:
    """Normalise the minus sign, and remove spaces and apostrophes between thousands."""
    text = text.str.normalize("NFKC").str.strip_chars().str.replace("−", "-", literal=True)
    return text.str.replace_all("[ '’]", "").zip_with(_matches(text, _SPACED), text)


def with_decimal_point(text: pl.Series, decimal: str) -> pl.Series:
    """Rewrite numbers with a decimal point and no thousands marks.

    A number becomes null if it has the other mark anywhere but between thousands.
    """
    other = "." if decimal == "," else ","
    misplaced = _matches(text, f"[{other}]") & ~is_grouped(text, other)
    plain = text.str.replace_all(other, "", literal=True).str.replace(",", ".", literal=True)
    return plain.set(misplaced, None)


def is_grouped(text: pl.Series, mark: str) -> pl.Series:
    """For each number, whether `mark` could separate thousands, as in 1,200 or India's 1,20,000."""
    decimal = "." if mark == "," else ","
    groups = rf"[1-9]\d{{0,2}}([{mark}]\d{{2,3}})*[{mark}]\d{{3}}"
    return _matches(text, rf"^[-+]?{groups}([{decimal}]\d+)?$")


def points_may_part_thousands(text: pl.Series) -> bool:
    """Whether the column mixes numbers such as 1.200 and 950.

    Numbers such as 4.125 and 4 do not count, since they are plausible as decimals.
    """
    if text.str.len_bytes().lt(len("1.200")).all():
        return False
    for cells in (text.head(_SAMPLE), text):
        has_point = cells.str.contains(".", literal=True)
        pointed = cells.filter(has_point)
        if not is_grouped(pointed, ".").all():
            return False
    if pointed.is_empty():
        return False
    whole = text.filter(~has_point).cast(pl.Float64, strict=False).abs()
    whole = whole.filter(whole > 0)
    if whole.is_empty() or (whole >= 1000).any():
        return False
    # A program that writes 950 with no decimals would not pad 1.2 to 1.200.
    has_padding = pointed.str.ends_with("0").any()
    largest = pointed.cast(pl.Float64, strict=False).abs().max()
    return has_padding or bool((whole / 2 > largest).any())


def all_may_be_thousands(text: pl.Series) -> bool:
    """Whether every number is written like 1.200, so that nothing shows what the point means."""
    return all(is_grouped(cells, ".").all() for cells in (text.head(_SAMPLE), text))


def in_scientific_notation(ids: pl.Series) -> pl.Series | None:
    """Return a mask of the ids written like 9.78044E+12, or None if there are none."""
    texts = ids.dtype.categories if isinstance(ids.dtype, pl.Enum) else ids
    if texts.dtype != pl.String or not texts.str.contains("+", literal=True).any():
        return None
    found = _matches(ids.cast(pl.String), _SCIENTIFIC)
    return found if found.any() else None


def rounded_to_zeros(ids: pl.Series) -> pl.Series | None:
    """Return a mask of the long ids if a spreadsheet has rounded them all, or else None."""
    for digits, least, enough in _ROUNDINGS:
        is_long = ids >= least
        if not is_long.any():
            break
        sample = ids.filter(is_long).head(100 * _SAMPLE).unique()
        lengths = sample.cast(pl.String).str.strip_chars_end("0").str.len_bytes()
        if len(sample) >= enough and lengths.max() == digits:
            return is_long
    return None


def _matches(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.contains(pattern).fill_null(False)
