"""The step types, by their name in study.toml."""

from unalike.study.steps.base import Step
from unalike.study.steps.choice import Choice
from unalike.study.steps.consent import Consent
from unalike.study.steps.elicitation import Elicitation
from unalike.study.steps.finish import Finish
from unalike.study.steps.magnitude import Magnitude
from unalike.study.steps.placement import Placement
from unalike.study.steps.questionnaire import Questionnaire
from unalike.study.steps.rating import Rating
from unalike.study.steps.rounds import Rounds
from unalike.study.steps.text import Text

STEPS: dict[str, type[Step]] = {
    "consent": Consent,
    "text": Text,
    "questionnaire": Questionnaire,
    "elicitation": Elicitation,
    "choice": Choice,
    "magnitude": Magnitude,
    "rounds": Rounds,
    "placement": Placement,
    "rating": Rating,
    "finish": Finish,
}
