"""Runs Ninja in a step's build folder."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
lazy from importlib.metadata import distribution

from ..engine.context import CommandFailed, Context
from ..engine.process import Result
from ..engine.step import Command, Step
from .graph import OURS
from .manifest import Edge

MANIFEST = f"{OURS}build.ninja"
GOAL = f"{OURS}goal"
LOG = ".ninja_log"
RECORDS = (".ninja_deps", LOG)
_PROGRESS = re.compile(r"^\[(\d+)/(\d+)\] ", re.MULTILINE)
_FAILURE = re.compile(
    r"^FAILED: \[code=(\d+)\] (.*) \n(.*)\n((?:(?!\[\d+/\d+\] |ninja: build stopped).*\n)*)",
    re.MULTILINE,
)
_PRELIMINARY = (":", "cd", "rm")


@cache
def wheel(name: str) -> Step:
    """The `cmake` or `ninja` of the wheel. Its program is in bin/."""
    found = distribution(name)
    if name == "cmake":  # The one among the scripts starts Python first.
        folder = Path(str(found.locate_file("cmake/data")))
    else:
        program = next(file for file in found.files or () if file.name == name)
        folder = Path(str(program.locate())).resolve().parent.parent
    return Step(f"{name}-wheel", None, {"version": found.version}, at=folder.resolve())


class EdgeFailed(CommandFailed):
    """A command that Ninja ran has failed."""

    def __init__(self, report: re.Match[str], log: Path) -> None:
        status, self.output, line, said = report.groups()  # Several outputs are one text.
        # A shell gives 128 and the number of the signal that ended its child.
        code = 128 - int(status) if 128 < int(status) < 160 else int(status)
        super().__init__(Command((_program(line),)), Result(code, said.encode(), b""), log)


def _program(line: str) -> str:
    """The first in a shell command that does real work."""
    for part in line.split(" && "):
        lexer = shlex.shlex(part, posix=True)
        lexer.whitespace_split = True
        try:
            program = next((word for word in lexer if Path(word).name != "ccache"), ":")
        except ValueError:  # The && stood between quotes.
            break
        if program not in _PRELIMINARY:
            return program
    return "sh"


def _command(*arguments: str, env: Mapping[str, str] | None = None) -> Command:
    return Command((f"{wheel('ninja').at}/bin/ninja", *arguments), env=env or {})


def run_ninja(
    context: Context,
    head: str,
    edges: Iterable[Edge],
    targets: Sequence[str],
    env: Mapping[str, str],
) -> None:
    """Build the targets. Edges that are ready at the same time start in their given order."""
    goal = Edge((GOAL,), "phony", tuple(targets))
    text = "".join([head, *(edge.text for edge in edges), goal.text])
    (context.work / MANIFEST).write_bytes(os.fsencode(text))

    def show(lines: str) -> None:
        context.log(lines)
        for done, total in _PROGRESS.findall(lines)[-1:]:
            context.shared.reporter.progress(
                context.step, "compiling", int(done), int(total), "commands"
            )

    try:
        context.run_parallel(_command("-v", "-f", MANIFEST, GOAL, env=env), on_output=show)
    except CommandFailed as error:
        if report := _FAILURE.search(error.result.text):
            raise EdgeFailed(report, context.log_file) from error
        raise


def ask_ninja(context: Context, manifest: str, tool: str) -> str:
    """What one of Ninja's tools prints."""
    command = _command("-f", manifest, "-t", tool)
    return os.fsdecode(context.run(command, quiet=True).stdout)


def dependencies(context: Context) -> dict[str, list[str]]:
    """By output, the files that Ninja knows its compiler to have read."""
    blocks = (block.split("\n    ") for block in ask_ninja(context, MANIFEST, "deps").split("\n\n"))
    return {title.rpartition(": #deps")[0]: names for title, *names in blocks if names}
