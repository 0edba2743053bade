"""The `build` tasks."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from invoke.collection import Collection
from invoke.tasks import Task

from ..engine.step import Step
from ..recipes import acl
from ..recipes.acl_options import AclOptions
from ..recipes.request import Request
from .flags import task
from .running import RunFlags, run_plan

Options = TypeVar("Options")


def build_task(
    name: str, plan: Callable[[Request, Options], Sequence[Step]], options: type[Options]
) -> Task[Any]:
    """A task with the shared flags and the recipe's own."""

    def body(report: dict[str, Any], request: Request, flags: RunFlags, own: Options) -> None:
        run = flags.start(request.home)
        run_plan(report, run, plan(request, own), flags, request.out_folder)

    return task(name, body, (Request, RunFlags, options), doc=plan.__doc__)


namespace = Collection("build", build_task("acl", acl.plan, AclOptions))
