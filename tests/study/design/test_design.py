import pytest

from tests.builders import refused
from tests.studies import CHOICE, ELICITATION, edited, from_template, of_steps, visits
from unalike.study.check import check_study
from unalike.study.folder import Study


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_picks", "min_pick", r'steps\[3 "elicitation"\].*Did you mean \'min_picks\''),
        ("alpha = 0.1", "alpha = 2", r'steps\[4 "choice"\]\.lists\.alpha.*a number from 0 to 1'),
        ('type = "choice"', 'type = "chioce"', "Did you mean 'choice'"),
        ('title = "Welcome"', "", r'steps\[1 "consent"\]\.title: This key is missing'),
        ('title = "Welcome"', "title = 3", "Put it in quotes"),
        ('title = "Welcome"', "title = Welcome", r"not valid TOML.*line \d+"),
        ('options = "agree"', 'options = "agre"', "Did you mean 'agree'"),
        ('pass_if = ["Disagree"]', "pass_if = [9]", "positions from 1 to 5"),
        ('"Disagree", "Neither"', '"Nein", "Neither"', "Unknown label in pass_if 'Disagree'"),
        ('"Welcome"', '"The "big" study"', "write quotes as"),
        ('id = "after"', 'id = "before"', "'before' is used twice"),
        ("rounds = 2", "rounds = 4", "4 rounds need 12 alphas"),
        ('balance_with = "choice"', 'balance_with = "x"', "no earlier choice step with the id 'x'"),
        ('type = "finish"', 'type = "text"', 'must have type = "finish"'),
        ("language =", "langauge =", "Did you mean 'language'"),
        ("cc={code}", "cc={Code}", "but not {Code}"),
        ('"Welcome"', "„Hallo“", "title = „Hallo“\nPut text in straight quotes"),
        ("alpha = 0.1", "alpha = 0,1", "decimal point"),
        ("format = 1", "format = 99", "study format 99.*Upgrade"),
        ('return_url = "https', 'return_url = "javascript', "Begin it with https"),
    ],
)
def test_an_error_names_the_key_and_the_fix(tmp_path, sample, old, new, message):
    study = from_template(tmp_path / "s", "perception", sample, (old, new))
    with refused(message):
        check_study(study)


def test_lists_need_likes_first(tmp_path, sample):
    with refused("Put an elicitation step before it"):
        assert of_steps(tmp_path, sample, CHOICE, ELICITATION).design


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_is_the_same_design(tmp_path, sample, encoding):
    clean = from_template(tmp_path, "perception", sample, ("Welcome", "Grüß Gott – schön"))
    expected = clean.design_id
    file = tmp_path / "study.toml"
    file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert Study(tmp_path).design_id == expected


def test_the_design_id_follows_what_people_see_but_not_recruitment(tmp_path, sample):
    first = from_template(tmp_path, "placement", sample).design_id
    assert edited(tmp_path, ("target = 0", "target = 9"), ("# Steps", "# My")).design_id == first
    lists = tmp_path / "lists.toml"
    lists.write_text(lists.read_text("utf-8").replace('"Action"', '"Thrills"'), "utf-8")
    assert Study(tmp_path).design_id != first


def test_any_list_option_can_vary_between_people(tmp_path, sample):
    factors = """
    between.length = { short = { k = 4 }, long = { k = 7 } }
    between.place.top = { diverse_items = 2, placement = "top" }
    between.place.bottom = { diverse_items = 2, placement = "bottom" }
    """
    step = CHOICE + 'between = ["length", "place"]'
    cells = []
    for visit in visits(of_steps(tmp_path, sample, ELICITATION, step, head=factors), 8):
        cell = visit.conditions
        flags = [True] * 2 + [False] * ({"short": 4, "long": 7}[cell["length"]] - 2)
        for shown in visit.pages[-1].lists:
            assert shown.diverse == (flags if cell["place"] == "top" else flags[::-1])
        cells.append((cell["length"], cell["place"]))
    assert [cells.count(cell) for cell in set(cells)] == [2] * 4
