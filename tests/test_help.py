"""What `help()` says of each public name."""

import inspect
import re

import pytest

import unalike

METHODS = [unalike.Catalog.load, unalike.Catalog.save, unalike.EASE.fit, unalike.EASE.scores]
METHODS += [
    unalike.Diversifier.__call__,
    unalike.PerceptionModel.load,
    unalike.PerceptionModel.save,
]
NAMED = [getattr(unalike, name) for name in unalike.__all__]
PUBLIC = [
    thing for thing in NAMED + METHODS if callable(thing) and thing is not unalike.UnalikeError
]


def section(thing, title):
    found = re.search(rf"^{title}:\n((?: .*\n?)+)", inspect.getdoc(thing), re.MULTILINE)
    return found[1] if found else ""


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__qualname__)
def test_every_argument_and_result_is_described(thing):
    signature = inspect.signature(thing)
    described = re.findall(r"^    \**(\w+): \S", section(thing, "Args"), re.MULTILINE)
    assert [name for name in signature.parameters if name not in ("self", *described)] == []
    takes_any_keyword = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    if not takes_any_keyword:
        assert [name for name in described if name not in signature.parameters] == []
    if not inspect.isclass(thing) and signature.return_annotation not in (None, "None"):
        assert section(thing, "Returns")


@pytest.mark.parametrize("thing", PUBLIC, ids=lambda thing: thing.__qualname__)
def test_types_are_readable(thing):
    """An alias that is spelt out shows as module paths."""
    assert not re.search(r"\b(numpy|collections|typing|unalike)\.", str(inspect.signature(thing)))
