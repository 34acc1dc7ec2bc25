"""How simulated participants answer."""

import numpy as np

import unalike
from tests.builders import refused
from tests.studies import CHECKS, of_steps
from unalike.study.bots.bot import Bot
from unalike.study.bots.observer import Observer
from unalike.study.forms.question_form import QuestionForm
from unalike.study.forms.questions.closed import Single
from unalike.study.rehearsal.crowd import Plan
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.lists import ListMaker, Profile


def test_a_shift_lowers_reversed_items(sample):
    bot = Bot(Observer(ListMaker(sample)), np.random.default_rng(0))
    bot.levels = {"framing": "warm"}
    bot.shifts = {"framing.warm": 10}
    bot.scores = [{"good": 1, "bad": -1}]
    questions = [
        Single(type="likert", id=name, text="?", options=list("abcde"))
        for name in ("good", "bad", "other")
    ]
    assert QuestionForm(questions).bot(bot) == {"q.good": 5, "q.bad": 1, "q.other": 5}


def test_a_shift_needs_a_factor(tmp_path, sample):
    with refused("only the levels of a .between. factor"):
        Plan(shifts={"mine": 1}).check_fits(of_steps(tmp_path, sample, CHECKS).design)


def test_without_ratings_plain_lists_are_not_all_at_the_bottom_of_the_scale(sample):
    maker = ListMaker(unalike.prepare(items=sample.items.select("item_id", "genres")))
    random = np.random.default_rng(0)
    profiles = (Profile(maker, maker.ids(random.permutation(200)[:5])) for _ in range(30))
    lists = [maker.make(ListSpec(recommender="similar"), each, 0).items for each in profiles]
    # Below a z-score of -2, nearly every answer on five points would be the lowest.
    assert Observer(maker).judge(lists, random).mean() > -2
