"""What every type of question has."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

from unalike.study.bots.bot import Bot
from unalike.study.forms.conditions import Condition, Criterion, condition_said
from unalike.study.forms.numbers import Marks
from unalike.study.forms.questions.asked import Asked
from unalike.study.forms.ui_text import Words
from unalike.study.settings import Count, Name, Settings, added
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Variable

DONT_UNDERSTAND = "dont_understand"
ATTENTION_CHECK = "Attention check"
_NO_MARKS = Marks()


class Statement(Settings):
    """The keys that a question and a grid's row share."""

    id: Name
    text: str
    pass_if: list[float] | None = None  # The passing answers, for an attention check.
    only_on: Count | None = None  # Ask it only for the n-th list or block.
    show_if: Condition = added([])
    anchored: bool = added(False)  # It keeps its place when the others are shuffled.


class Question(Statement):
    """The base of a question type, which says how it is read, described and answered by a bot."""

    type: str
    required: bool = True
    dont_understand: bool = False

    def parts(self) -> Sequence["Question"]:
        """Return what gets an answer of its own: the question itself, or a grid's rows."""
        return [self]

    def conditions_of(self, part: "Question") -> list[Condition]:
        """Return the `show_if` conditions that apply to one of its parts."""
        conditions = [self.show_if] if part is self else [self.show_if, part.show_if]
        return [condition for condition in conditions if condition]

    def check_criterion(self, criterion: Criterion) -> None:
        """Raise ValueError if the criterion cannot test this question's answers."""
        if criterion.named or criterion.limits:
            raise ValueError("Free text can only be tested by { answered = true } or false.")

    def samples(self, criteria: Sequence[Criterion]) -> list[list[str]]:
        """Return sample answers that cover every way to meet or miss the criteria."""
        return [["x"]]

    def read(self, name: str, form: Form, words: Words, marks: Marks = _NO_MARKS) -> list[Answer]:
        entries = form.many(name)
        ticked = form.many(f"{name}?") + entries
        if self.dont_understand and DONT_UNDERSTAND in ticked:
            answers = [Answer(self.id, missing=DONT_UNDERSTAND)]
        elif entries:
            answers = self._parse(entries, name, words, marks)
        elif self.required:
            raise InvalidAnswersError({name: words.answer_needed})
        else:
            answers = [Answer(self.id, missing="skipped")]
        if self.pass_if is not None:
            answers[0].passed = all(answer.value in self.pass_if for answer in answers)
        return answers

    def asked(self) -> Asked:
        return Asked(self.id, self.text, self.type)

    def variable(self) -> Variable:
        passing = ", ".join(f"{value:g}" for value in self.pass_if or ())
        check = f". {ATTENTION_CHECK}, passed by {passing}" if passing else ""
        return Variable(self.id, self.text, self._values() + check)

    def variables(self) -> list[Variable]:
        """The codebook's line for each of its parts."""
        lines = []
        for part in self.parts():
            line = part.variable()
            notes = (f"Asked only if {condition_said(each)}" for each in self.conditions_of(part))
            lines.append(line._replace(values=". ".join([line.values, *notes])))
        return lines

    def bot(self, bot: Bot, leaning: float | None) -> Any:
        """Return a bot's answer. `leaning` is a z-score on the scale, or None to draw one."""
        if self.pass_if and bot.attentive:
            return f"{self.pass_if[0]:g}"
        if bot.shift and self.asked().is_on_scale:
            leaning = bot.shift_on(self.id) + (bot.random.normal() if leaning is None else leaning)
        quantile = bot.random.random() if leaning is None else NormalDist().cdf(leaning)
        return self._simulate(bot, quantile)

    def _parse(self, entries: list[str], name: str, words: Words, marks: Marks) -> list[Answer]:
        raise NotImplementedError

    def _values(self) -> str:
        raise NotImplementedError

    def _simulate(self, bot: Bot, quantile: float) -> Any:
        raise NotImplementedError
