"""The dashboard's figures."""

from collections import Counter, defaultdict
from math import inf
from statistics import median
from typing import Any

from django.db.models import Count, Max, Min

from unalike.web.models import FINISHED, UNFINISHED, Failure, Participant, ShownPage
from unalike.web.site import Site


def overview(site: Site, cohort: str) -> dict[str, Any]:
    everyone = Participant.objects.filter(cohort=cohort)
    people = list(everyone)
    unfinished = everyone.filter(status=UNFINISHED)
    only_opened = unfinished.exclude(site.has_consented()).count()
    active = set(
        unfinished.filter(site.active(), site.has_consented()).values_list("id", flat=True)
    )
    valid = [person for person in people if person.status == FINISHED and not person.excluded]
    statuses = Counter(person.status for person in people)
    minutes = [(p.finished_at - p.started_at).total_seconds() / 60 for p in valid if p.finished_at]
    under_way = [person for person in people if person.id in active and not person.excluded]
    return {
        "arrived": len(people),
        "valid": len(valid),
        "active": len(active),
        "excluded": statuses[FINISHED] - len(valid),
        "abandoned": statuses[UNFINISHED] - len(active) - only_opened,
        "only_opened": only_opened,
        "declined": len(people) - statuses[FINISHED] - statuses[UNFINISHED],
        "minutes": median(minutes) if minutes else None,
        "funnel": _funnel(site, cohort, people),
        "cells": _cells(site, valid, under_way).items(),
        "checks": _checks(cohort),
        "failures": Failure.objects.filter(participant__cohort=cohort)
        .values("step", "message")
        .annotate(people=Count("participant", distinct=True), last=Max("happened_at"))
        .order_by("-last")[:5],
        "designs": everyone.values("design_id")
        .annotate(people=Count("id"), since=Min("started_at"))
        .order_by("since"),
        "current_design": site.study.design_id,
    }


def _funnel(site: Site, cohort: str, people: list[Participant]) -> list[dict[str, Any]]:
    seconds: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    pages = ShownPage.objects.filter(participant__cohort=cohort)
    for step, person, shown, answered in pages.values_list(
        "step", "participant_id", "shown_at", "answered_at"
    ):
        seconds[step][person] += (answered - shown).total_seconds() if answered else inf
    *steps, last = (step.id for step in site.study.design.steps)
    starts = site.study.design.starts
    current = [person for person in people if person.design_id == site.study.design_id]
    funnel = []
    for step in dict.fromkeys([*steps, *seconds]):
        taken = [total for total in seconds[step].values() if total < inf]
        beyond = (person for person in current if person.position > starts.get(step, inf))
        funnel.append(
            {
                "step": step,
                "reached": len(seconds[step]),
                "skipped": sum(person.id not in seconds[step] for person in beyond),
                "seconds": median(taken) if taken else None,
            }
        )
    finished = sum(person.status == FINISHED for person in people)
    return [*funnel, {"step": last, "reached": finished, "seconds": None}]


def _cells(
    site: Site, valid: list[Participant], under_way: list[Participant]
) -> dict[str, list[tuple[str, int, int]]]:
    done = Counter(cell for person in valid for cell in person.conditions.items())
    going = Counter(cell for person in under_way for cell in person.conditions.items())
    factors = site.study.design.factors()
    current = [(factor, level) for factor, levels in factors.items() for level in levels]
    cells = defaultdict(list)
    for cell in dict.fromkeys([*current, *done, *going]):  # An earlier design may have had others.
        cells[cell[0]].append((cell[1], done[cell], going[cell]))
    return dict(cells)


def _checks(cohort: str) -> list[tuple[str, int, int]]:
    asked = Counter[str]()
    failed = Counter[str]()
    with_checks = ShownPage.objects.filter(
        participant__cohort=cohort, answers__icontains='"passed"'
    )
    for answers in with_checks.order_by("position").values_list("answers", flat=True):
        for answer in answers:
            if "passed" in answer:
                asked[answer["question"]] += 1
                failed[answer["question"]] += not answer["passed"]
    return [(question, failed[question], times) for question, times in asked.items()]
