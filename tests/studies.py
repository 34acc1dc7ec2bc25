"""Study folders for tests."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from unalike.study.bots.bot import Bot
from unalike.study.bots.observer import Observer
from unalike.study.folder import Study
from unalike.study.rehearsal.dry_run import dry_run
from unalike.study.results.reading import completed
from unalike.study.results.tables import StoredPage, tabulate
from unalike.study.scaffold import new_study

CODE = "C0MPL3TE"
FILLED_IN = [('"CHANGE-ME"', f'"{CODE}"'), ("CHANGE-ME", "Us")]
CONSENT = '[[steps]]\ntype = "consent"\ntitle = "Welcome"\n'
ELICITATION = '[[steps]]\ntype = "elicitation"\ntitle = "Pick"\n'
FINISH = '[[steps]]\ntype = "finish"\ntitle = "Thanks"\n'
CHOICE = """
[[steps]]
type = "choice"
title = "Choose"
conditions = { a = { metric = "genres" }, b = { metric = "text" }, c = { metric = "ratings" } }
"""
MAGNITUDE = """
[[steps]]
type = "magnitude"
title = "Place"
balance_with = "choice"
conditions = { a = { metric = "genres" }, b = { metric = "text" }, c = { metric = "ratings" } }
"""
CHECKS = """
[[steps]]
type = "questionnaire"
title = "Questions"
questions = [
    { type = "likert", id = "one", text = "?", options = ["a", "b", "c"], pass_if = [1] },
    { type = "likert", id = "two", text = "?", options = ["a", "b", "c"], pass_if = [2] },
    { type = "text", id = "comments", text = "?" },
]
"""


def from_template(folder, template, catalog, *edits):
    """The template with its placeholders filled in, and each (old, new) replaced."""
    new_study(folder, template, catalog)
    return edited(folder, *FILLED_IN, *edits)


def edited(folder, *edits):
    file = folder / "study.toml"
    text = file.read_text("utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    file.write_text(text, "utf-8")
    return Study(folder)


def of_steps(folder, catalog, *steps, head=""):
    """Consent, these steps, and the finish."""
    folder.mkdir(exist_ok=True)
    top = f"title = 'T'\ncatalog = '{catalog.path}'\nrecruitment.codes.finished = '{CODE}'\n"
    (folder / "study.toml").write_text("\n".join([top, head, CONSENT, *steps, FINISH]), "utf-8")
    return Study(folder)


def documented_step(name):
    """The step file in the guide that defines this class."""
    guide = (Path(__file__).parents[1] / "docs/study-file.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    [code] = [example for example in examples if f"class {name}(" in example]
    return code


def visits(study, count, noise=0.5, shifts=(), first_seed=0, **weights):
    observer = Observer(study.maker, weights, noise)
    taken = []
    bots = (
        Bot(observer, np.random.default_rng(seed), shifts=dict(shifts))
        for seed in range(first_seed, first_seed + count)
    )
    return [dry_run(study.design, bot, taken) for bot in bots]


def results_of(study, count, **weights):
    """As a rehearsal would give, without a server."""
    design = study.design
    now = datetime.now(UTC)
    people = []
    pages = []
    for number, visit in enumerate(visits(study, count, **weights)):
        name = f"{study.design_id}-{number}"
        status = {"status": "finished", "excluded": False, "design": study.design_id}
        people.append({"participant": name, "conditions": visit.conditions, **status})
        for page in visit.pages:
            position = design.starts[page.step] + page.number
            pages.append(
                StoredPage(name, position, design.pages[position][0].type, page, now, now, 0)
            )
    frozen = {
        "design": design.model_dump(mode="json"),
        "codebook": design.codebook(),
        "catalog": study.catalog.fingerprint,
    }
    stored = tabulate(people, pages, {study.design_id: frozen}, True, study.parse_step)
    return completed(stored, study)
