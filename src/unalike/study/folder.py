"""A study folder: study.toml, any step types of its own, and `data/`, which the server keeps."""

import secrets
import sys
import traceback
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from filelock import FileLock
from pydantic import Field, ValidationError

from unalike.catalog import Catalog
from unalike.diversity.perception import PerceptionModel
from unalike.diversity.registry import METRICS
from unalike.errors import UnalikeError, check_choice
from unalike.runtime.files import PathLike, staged
from unalike.study.design.design import Design, digest, models_in
from unalike.study.design.recruitment import Recruitment
from unalike.study.design.scores import Score
from unalike.study.settings import Name, Settings, explain, of_type, read_toml
from unalike.study.steps import STEPS
from unalike.study.steps.base import Step
from unalike.study.visit.lists import ListMaker
from unalike.study.visit.own.function import SECONDS
from unalike.study.visit.recommenders import Recommenders
from unalike.tables.decoding import decode
from unalike.tables.unpacking import read_settings

FORMAT = 1
STUDY_FILE = "study.toml"


class _Setup(Settings):
    """The keys of study.toml that are not part of the design, and so apply to every participant."""

    format: int = FORMAT
    catalog: str
    images: Literal["all", "some", "none"] = "all"
    step_files: tuple[str, ...] = ()
    recommender_seconds: float = Field(SECONDS, gt=0, le=50)
    recruitment: Recruitment = Recruitment()
    scores: dict[Name, Score] = Field(default_factory=dict)
    same_questions: bool | tuple[str, ...] = False
    keep_english: tuple[str, ...] = ()


class Study:
    """A study folder. Each part loads on first use, so an export works without the catalog."""

    def __init__(self, folder: PathLike) -> None:
        self.label = Path(folder)
        self.folder = self.label.resolve()
        if not (self.folder / STUDY_FILE).is_file():
            raise UnalikeError(
                f"{folder} holds no {STUDY_FILE}. Make a study with `unalike study new`."
            )
        self.data = self.folder / "data"
        self.database = self.data / "study.sqlite3"
        self.covers = self.folder / "covers"

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the design as it was read, so that a server's worker never sees a later edit."""
        design = self.design.model_dump(mode="json")
        made_anew = ("design", "design_id", "catalog", "maker", "_step_types")
        kept = {name: value for name, value in vars(self).items() if name not in made_anew}
        return kept | {"_toml": design, "_setup": self._setup}

    @cached_property
    def _toml(self) -> dict[str, Any]:
        table = read_toml(self.label / STUDY_FILE)
        if isinstance(version := table.get("format"), int) and version > FORMAT:
            raise UnalikeError(
                f"{self.label} is in study format {version}, and this version of unalike reads up "
                f"to format {FORMAT}. Upgrade unalike."
            )
        return table

    @cached_property
    def _setup(self) -> _Setup:
        table = {key: value for key, value in self._toml.items() if key not in Design.model_fields}
        try:
            for key in table:
                check_choice("key", key, [*_Setup.model_fields, *Design.model_fields])
            return _Setup.model_validate(table)
        except ValidationError as error:
            raise explain(error, table, self.label / STUDY_FILE) from None
        except UnalikeError as error:
            raise UnalikeError(f"{self.label / STUDY_FILE}: {error}") from None

    @property
    def images(self) -> str:
        return self._setup.images

    @property
    def recruitment(self) -> Recruitment:
        return self._setup.recruitment

    @property
    def scores(self) -> dict[str, Score]:
        return self._setup.scores

    @property
    def same_questions(self) -> bool | tuple[str, ...]:
        """The steps and questions whose wording is declared to mean the same in every design."""
        return self._setup.same_questions

    @property
    def keep_english(self) -> tuple[str, ...]:
        """The texts that need no translation."""
        return self._setup.keep_english

    @cached_property
    def design(self) -> Design:
        table = {key: value for key, value in self._toml.items() if key in Design.model_fields}
        return self.parse_design(table, self.label / STUDY_FILE)

    def parse_design(self, table: dict[str, Any], source: object) -> Design:
        scales = table["scales"] if isinstance(table.get("scales"), dict) else {}
        try:
            return Design.model_validate(table, context=self._context(scales))
        except ValidationError as error:
            raise explain(error, table, source) from None

    def parse_step(self, table: dict[str, Any]) -> Step:
        """Parse one step of a stored design. This needs no catalog."""
        try:
            step: Step = of_type(self._step_types, table, self._context(scales={}))
        except ValidationError as error:
            raise explain(error, table, "Its stored settings") from None
        return step

    def _context(self, scales: dict[str, Any]) -> dict[str, Any]:
        """Return the context that pydantic passes to the validators."""
        return {"step_types": self._step_types, "folder": self.label, "scales": scales}

    @cached_property
    def step_code(self) -> dict[str, str]:
        paths = {name: self.folder / name for name in self._setup.step_files}
        return {name: decode(read_settings(path), str(path)) for name, path in paths.items()}

    @cached_property
    def design_id(self) -> str:
        """A hash of the design, the step files and the catalog."""
        return digest(self.design.model_dump(mode="json"), self.step_code, self.catalog.fingerprint)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.load(self.label / self._setup.catalog)

    @cached_property
    def maker(self) -> ListMaker:
        """The list maker. It measures lists by the design's perception models too."""
        stored = {model["name"]: model for model in models_in(self.design.model_dump(mode="json"))}
        if taken := stored.keys() & {*METRICS, *self.catalog.info.spaces}:
            raise UnalikeError(f"{min(taken)}.json has the name of a metric. Rename the file.")
        models = [PerceptionModel(**model) for model in stored.values()]
        recommenders = Recommenders(self.catalog, self.folder, self._setup.recommender_seconds)
        return ListMaker(self.catalog, models, recommenders)

    def lock(self) -> FileLock:
        """Hold this while creating anything in `data/`, since several servers may start at once."""
        self.data.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self.data / ".lock")

    def secret(self, name: str) -> str:
        return self.kept(name, secrets.token_urlsafe(48 if name == "secret_key" else 18))

    def kept(self, name: str, new: str) -> str:
        """Return the text of the private file `data/name`. If it is missing, write `new` first."""
        path = self.data / name
        if not path.exists():
            with self.lock():
                if not path.exists():
                    with staged(path) as draft:
                        draft.touch(0o600)
                        draft.write_text(new + "\n", "utf-8")
        if not (value := decode(read_settings(path), str(path)).strip()):
            raise UnalikeError(f"{path} is empty. Delete it, and a new one will be made.")
        return value

    @cached_property
    def _step_types(self) -> dict[str, type[Step]]:
        types = dict(STEPS)
        for name, code in self.step_code.items():
            module = ModuleType(f"unalike_steps_{digest(code)}")
            sys.modules[module.__name__] = module
            try:
                exec(compile(code, str(self.folder / name), "exec"), vars(module))
            except Exception as error:
                where = "".join(traceback.format_exception(error, limit=-1)[1:]).rstrip()
                raise UnalikeError(f"{self.label / name} failed:\n{where}") from error
            if not isinstance(added := getattr(module, "STEPS", None), dict):
                raise UnalikeError(
                    f'{self.label / name} must end with STEPS = {{"name": YourStep}}.'
                )
            types |= added
        return types
