"""Finds what a design's conditions and factors would break, or leave unused."""

from collections.abc import Collection, Iterator
from itertools import combinations

from unalike.errors import a_few
from unalike.study.design.design import Design
from unalike.study.design.levels import blanks_in, blanks_of
from unalike.study.design.references import Source
from unalike.study.design.routes import Routes
from unalike.study.folder import Study
from unalike.study.steps.base import Step
from unalike.study.steps.listing import confounds


def unmet_needs(step: Step, design: Design, routes: Routes) -> Iterator[str]:
    """Yield an error if `show_if` lets somebody reach the step but skip one that it needs."""
    before = design.steps[: design.steps.index(step)]

    def fails_without(skipped: Collection[str]) -> bool:
        try:
            design.check_needs(step, [each for each in before if each.id not in skipped])
        except ValueError:
            return True
        return False

    for shown in dict.fromkeys(route.steps for route in routes if step.id in route.steps):
        skipped = [each.id for each in before if each.id not in shown]
        if skipped and fails_without(skipped):
            needed = [name for name in skipped if fails_without([name])] or skipped
            yield (
                f"It needs {a_few(needed)}, which some people who reach it have skipped. Give it "
                "the same show_if."
            )


def route_warnings(study: Study, routes: Routes) -> Iterator[str]:
    recruitment = study.recruitment
    needs_code = "{code}" in (recruitment.urls.screened_out or recruitment.return_url)
    if routes.screened_out and needs_code and not recruitment.codes.screened_out:
        yield "recruitment.codes.screened_out is empty. Put in the code for those screened out."
    if not routes.is_complete:
        return
    if not routes.finishing:
        yield "Everybody is screened out. Check screen_out_if."
        return
    for step in study.design.steps:
        if not any(step.id in route.steps for route in routes):
            yield f"Step {step.id!r} is shown to nobody. Check its show_if."
            continue
        if step.screen_out_if and not any(r.steps[-1] == step.id for r in routes.screened_out):
            yield f"Step {step.id!r} can screen nobody out. Check its screen_out_if."
        for part, _ in (pair for each in step.question_sets() for pair in each.parts()):
            if not any(route.asks(step.id, part.id) for route in routes):
                yield f"Step {step.id!r} never asks {part.id!r}. Check its show_if."


def level_warnings(factor: str, design: Design) -> Iterator[str]:
    levels = design.between[factor]
    written = blanks_in("".join(step.model_dump_json() for step in design.steps))
    for name in sorted(blanks_of(levels) - written):
        yield f"No step has {{{name}}} in its text."
    sets_options = any(level.chosen() for level in levels.values())
    is_applied = any(factor in getattr(step, "between", ()) for step in design.steps)
    is_tested = Source("", factor) in {each.source for each in design.references}
    if sets_options and not is_applied and (is_tested or blanks_of(levels)):
        yield f'No step uses its list options. Add between = ["{factor}"] to one.'
    if not is_tested and not blanks_of(levels):
        yield from confounds(levels)
    elif not is_tested:
        for first, second in combinations(levels, 2):
            if levels[first] == levels[second]:
                yield f"The levels {first!r} and {second!r} are the same. Change or drop one."
