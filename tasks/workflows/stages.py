"""Divides a matrix into jobs, so that no step is built in two of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..engine.step import Step, in_order


@dataclass(eq=False)
class Job:
    cell: str
    step: str = ""
    """The step of that cell which others need too. Without one, it is the whole cell."""
    needs: list[Job] = field(default_factory=list)

    @property
    def id(self) -> str:
        return f"{self.step}-of-{self.cell}" if self.step else self.cell

    @property
    def stage(self) -> int:
        return max((need.stage + 1 for need in self.needs), default=0)


def divide(plans: Mapping[str, Sequence[Step]]) -> tuple[list[list[Job]], list[Job]]:
    """The shared steps, in stages that each need only earlier ones, and the cells."""
    cells = [Job(name) for name in plans]
    wanted_by: dict[str, dict[Job, None]] = defaultdict(dict)
    for cell in cells:
        for goal in plans[cell.cell]:
            wanted_by[goal.key][cell] = None
    shared: list[Job] = []
    for step in reversed(in_order(goal for goals in plans.values() for goal in goals)):
        jobs = list(wanted_by[step.key])
        if len(jobs) > 1 and step.is_shared:
            shared.insert(0, own := Job(min(job.cell for job in jobs), step.stem))
            for job in jobs:
                job.needs.insert(0, own)
            jobs = [own]
        for need in step.needs:
            wanted_by[need.key] |= dict.fromkeys(jobs)
    count = max((job.stage + 1 for job in shared), default=0)
    return [[job for job in shared if job.stage == stage] for stage in range(count)], cells
