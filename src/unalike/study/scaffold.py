"""Writes a new study folder from a template, adapted to the catalog."""

import json
import os
import re
from pathlib import Path
from string import Template

from unalike.catalog import Catalog, as_catalog
from unalike.diversity.registry import require_metrics, supported_metrics
from unalike.errors import UnalikeError, check_choice, plural
from unalike.runtime.files import PathLike, staged
from unalike.runtime.progress import notices
from unalike.study.bots.observer import PAPERS_METRICS
from unalike.study.check.wording import PLACEHOLDER
from unalike.study.folder import FORMAT, STUDY_FILE
from unalike.study.forms.ui_text import Words
from unalike.study.scenarios import draw_scenarios
from unalike.study.visit.recommenders import Recommenders

TEMPLATES = ("perception", "placement", "comparison")
_CONTACT = f"{PLACEHOLDER}: your name, your institution, how to reach you, any ethics approval."
_DEMO_CONTACT = "Nobody: this is a demo, on model-written descriptions and simulated ratings."
_LACKING = {"text": "descriptions", "binomial": "genres", "ratings": "usable ratings"}
_FIRST_ITEMS = 24
_BLOCKS = """\
relevance = { weights = { relevance = 1 } }
fixed = { weights = { relevance = 0.6, diversity = 0.2, novelty = 0.2 } }
sliders = { weights = { relevance = 0.6, diversity = 0.2, novelty = 0.2 }, sliders = true }"""
_BLOCKS_WITHOUT_NOVELTY = """\
relevance = { weights = { relevance = 1 } }
mixed = { weights = { relevance = 0.8, diversity = 0.2 } }
varied = { weights = { relevance = 0.5, diversity = 0.5 } }"""
# The present and the past participle of what one does with an item.
_VERBS = {"film": ("watch", "watched"), "movie": ("watch", "watched"), "book": ("read", "read")}


def new_study(
    folder: PathLike, template: str, catalog: Catalog | PathLike, *, demo: bool = False
) -> None:
    """Write a study folder. With `demo`, dummy texts replace the CHANGE-ME placeholders."""
    check_choice("template", template, TEMPLATES)
    destination = Path(folder)
    catalog = as_catalog(catalog)
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise UnalikeError(f"{folder} exists already. Choose another name.")
    if catalog.path is None:
        raise UnalikeError("A study needs a catalog on disk. Save it first.")
    noun = catalog.info.noun
    verb, done = _VERBS.get(noun, ("try", "tried"))
    values = {
        "noun": noun,
        "nouns": plural(noun),
        "verb": verb,
        "done": done,
        "catalog": _path_to(catalog.path, destination),
    }
    # The paper's own question says "movie", and a replication asks it as printed.
    values["papers_noun"] = "movie" if noun == "film" else noun
    values = {name: _quoted(value)[1:-1] for name, value in values.items()}
    values |= {
        "format": str(FORMAT),
        "words": "\n".join(f"{key} = {_quoted(text)}" for key, text in Words()),
    }
    values["code"] = "DEMO-CODE" if demo else PLACEHOLDER
    values["contact"] = _DEMO_CONTACT if demo else _CONTACT
    files = {".gitignore": "data/\ncovers/\n"}
    values |= _ratings_dependent(catalog)
    if template == "comparison":
        supported = require_metrics(catalog)
        values["metric"] = "binomial" if "binomial" in supported else supported[0]
    elif template == "perception":
        metrics = _choose_metrics(catalog)
        values["conditions"] = "\n".join(f'{name} = {{ metric = "{name}" }}' for name in metrics)
        values["metric"] = "binomial" if "binomial" in metrics else metrics[0]
    else:
        files["lists.toml"] = _lists_file(catalog)
    for part in ("recruitment", "consent"):
        values[part] = _filled(part, values).strip()
    files[STUDY_FILE] = _filled(template, values)
    with staged(destination) as draft:
        draft.mkdir()
        for name, text in files.items():
            (draft / name).write_text(text, encoding="utf-8")


def _ratings_dependent(catalog: Catalog) -> dict[str, str]:
    """Return the template values that differ without ratings, when popularity is unknown."""
    recommenders = Recommenders(catalog)
    samplers = ["popularity", "novelty"] if recommenders.has_ratings else ["random"]
    samplers.append("diversity")
    return {
        "recommender": recommenders.default,
        "samplers": json.dumps(samplers),
        "per_sampler": str(_FIRST_ITEMS // len(samplers)),
        "blocks": _BLOCKS if recommenders.has_ratings else _BLOCKS_WITHOUT_NOVELTY,
    }


def _filled(name: str, values: dict[str, str]) -> str:
    text = (Path(__file__).with_name("templates") / f"{name}.toml").read_text(encoding="utf-8")
    return Template(text).substitute(values)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _path_to(catalog: Path, study: Path) -> str:
    """Return a relative path if the two folders are close, so that they can be moved together."""
    catalog = catalog.resolve()
    study = study.resolve()
    near = any(
        catalog.is_relative_to(parent) for parent in study.parents[:2] if parent != parent.parent
    )
    return Path(os.path.relpath(catalog, study) if near else catalog).as_posix()


def _choose_metrics(catalog: Catalog) -> list[str]:
    """Return the paper's three metrics, with a substitute for any that the catalog lacks."""
    supported = supported_metrics(catalog)
    coverage = {name: (catalog.arrays[f"{name}.rows"] >= 0).mean() for name in catalog.info.spaces}
    spare = [
        name
        for name in ("tags", *reversed(supported))
        if name in coverage and name not in PAPERS_METRICS
    ]
    # Prefer a substitute that has data for most items. Genres come last, because `binomial` uses
    # them too.
    spare = sorted(dict.fromkeys(spare), key=lambda name: (coverage[name] < 0.5, name == "genres"))
    metrics = []
    for name in PAPERS_METRICS:
        if name in supported:
            metrics.append(name)
        elif spare:
            metrics.append(spare.pop(0))
            notices.warning(
                f"The catalog has no {_LACKING[name]}, so {metrics[-1]!r} stands in for the "
                f"paper's {name!r}."
            )
        else:
            notices.warning(
                f"The catalog has no {_LACKING[name]}, so the paper's metric {name!r} is left out."
            )
    if len(metrics) < 2:
        raise UnalikeError(
            f"The perception study compares metrics, and {catalog.label} supports too few."
        )
    return metrics


def _lists_file(catalog: Catalog) -> str:
    lines = [
        "# The fixed lists, as item ids. Edit them freely, then run `unalike study check`.",
        "# known: the items to tick. recommended: the list without diverse items.",
        "# diverse: the items that take the place of its last ones.",
    ]
    for genre, parts in draw_scenarios(catalog).items():
        lines += ["", "[[scenarios]]", f"genre = {_quoted(genre)}"]
        for part, items in parts.items():
            lines.append(f"{part} = [")
            for item in items:
                title = re.sub(r"[\x00-\x1f\x7f]", " ", catalog.titles.label(item))
                lines.append(f"    {_quoted(str(catalog.item_ids.values[item]))},  # {title}")
            lines.append("]")
    return "\n".join(lines) + "\n"
