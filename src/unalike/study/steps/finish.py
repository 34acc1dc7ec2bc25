"""The last page, with the completion code. It is reached only once every answer is stored."""

from unalike.study.steps.base import Step


class Finish(Step):
    ends_study = True

    def n_pages(self) -> int:
        return 0
