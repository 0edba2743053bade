"""Makes an Invoke task from a function whose arguments are dataclasses of flags."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, fields
from inspect import Parameter, Signature
from typing import Any, get_type_hints

from invoke.context import Context
from invoke.exceptions import Exit
from invoke.parser.argument import Argument
from invoke.tasks import Task

from ..engine.errors import BadRequest, Failed, Interrupted, KilnError
from ..engine.machine import recording
from ..recipes.flags import flag
from .replay import recorded_task
from .summary import print_json

WINDOWS = (
    "ndkiln needs Linux or macOS. On Windows, run it in WSL: `wsl --install`, then see "
    "https://learn.microsoft.com/windows/wsl/install"
)


@dataclass(frozen=True)
class Output:
    json: bool = flag(False, "Print one JSON object; everything else goes to standard error.")


class _Task(Task[Any]):
    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        """Invoke uses up the help texts, and the reference needs them again."""
        kept = dict(self.help)
        arguments = super().get_arguments(ignore_unknown_help)
        self.help = kept
        return arguments


def task(
    name: str,
    body: Callable[..., None],
    groups: Sequence[type] | None = None,
    positional: Sequence[str] = (),
    doc: str | None = None,
    replayable: bool = False,
) -> Task[Any]:
    """`body` gets a report to fill, then one value of each group: by default, of its own types.

    The report is what --json prints, also when the task fails. A `replayable` task reads
    through engine/machine.py, prints through console.py, and acts only by running a plan.
    """
    if groups is None:
        groups = list(get_type_hints(body).values())[1:-1]
    own = {group: [field for field in fields(group) if field.init] for group in (*groups, Output)}
    flags = {field.name: field for group in own.values() for field in group}

    def call(context: Context, **given: Any) -> None:
        values: dict[str, Any] = {name: field.default for name, field in flags.items()} | given
        if any(values[name] in ("--help", "-h") for name in positional):
            recording.abandon()
            raise Exit(f"{call.__doc__}\nFor its flags, put --help before the task's name.", 0)
        if context.config.run.dry:
            values["dry_run"] = True
        arguments = (group(**{f.name: values[f.name] for f in own[group]}) for group in groups)
        with recorded_task(replayable and not values.get("dry_run")):
            _guarded(lambda report: body(report, *arguments), values["json"])

    defaults = {name: None if f.default == () else f.default for name, f in flags.items()}
    parameters = [Parameter(n, Parameter.KEYWORD_ONLY, default=d) for n, d in defaults.items()]
    first = Parameter("context", Parameter.POSITIONAL_ONLY)
    call.__signature__ = Signature([first, *parameters])  # type: ignore[attr-defined]
    call.__doc__ = doc or body.__doc__
    return _Task(
        call,
        name=name,
        positional=positional,
        iterable=[name for name, field in flags.items() if field.default == ()],
        help={name: field.metadata["help"] for name, field in flags.items()},
        auto_shortflags=False,
    )


def _guarded(work: Callable[[dict[str, Any]], object], as_json: bool) -> None:
    """Turn every expected failure into a message and its exit code."""
    report: dict[str, Any] = {}
    failure: KilnError | None = None
    try:
        if sys.platform == "win32":
            raise BadRequest(WINDOWS)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, _interrupt)
        gc.set_threshold(100_000)  # Planning makes millions of objects, and next to no cycles.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            work(report)
    except KilnError as error:
        failure = error
    except OSError as error:
        failure = Failed(str(error))
    if as_json:
        print_json(report | ({"error": str(failure)} if failure else {}))
    if isinstance(failure, Interrupted):
        # The children are gone. A thread may still wait for a server, and Python would wait too.
        print(f"error: {failure}", file=sys.stderr, flush=True)
        sys.stdout.flush()
        os._exit(failure.exit_code)
    if failure:
        raise Exit(f"error: {failure}", failure.exit_code)


def _interrupt(*_: object) -> None:
    # A second signal must not cut short the ending of the children.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    raise Interrupted
