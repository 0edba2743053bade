"""The values that a plan is made of."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .files import digest
from .named_paths import named_paths
from .tree import Tree, content_at

if TYPE_CHECKING:
    from .context import Context


def placeholder(name: str) -> str:
    """Stands for a folder until a step runs. No user's text can hold one: arguments lack NUL."""
    return f"\0{name}\0"


PLACEHOLDER = re.compile("\0([^\0]*)\0")
WORK = placeholder("work")
OUT = placeholder("out")


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    cwd: str = WORK
    env: Mapping[str, str] = field(default_factory=dict)
    """What the command sets. A PATH given here goes before the caller's."""

    def map(self, change: Callable[[str], str]) -> Command:
        env = {name: change(value) for name, value in self.env.items()}
        return Command(tuple(map(change, self.argv)), change(self.cwd), env)

    def __str__(self) -> str:
        settings = [
            f"{name}={shlex.quote(value)}" + (':"$PATH"' if name == "PATH" else "")
            for name, value in self.env.items()
        ]
        return " ".join([*settings, shlex.join(self.argv)])


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    abi: str | None
    inputs: Mapping[str, str]
    """All that the result depends on, apart from the other fields. No absolute paths."""
    action: Callable[[Context], None] | None = None
    """Fills `context.out`. Without one, the commands are run in order."""
    needs: tuple[Step, ...] = ()
    commands: tuple[Command, ...] = ()
    outputs: tuple[str, ...] = ()
    """Glob patterns of the libraries and programs. Each must match."""
    check: Callable[[Path], list[str]] | None = None
    """Judges the result before it is stored: raises, or returns notes for the summary."""
    at: Path | None = None
    """A result outside the store. It is the user's, or else `action` runs each time to keep it."""
    editable: Tree | None = None
    """The content of `at`, if that is a user's source. Builds read a snapshot of it."""
    installed: Mapping[str, Tree] = field(default_factory=dict)
    """By a name for --explain: what it provides of this machine, such as a compiler's files."""
    as_installed: Callable[[Path], Step] | None = None
    """For a download: the step that would stand for an installed copy of its result."""
    shareable: bool = True
    """Whether its licence lets the result enter a cache that others read."""
    missing: str = ""
    """Why it cannot be had. A dry run goes on, and a real one stops before its first step."""
    optional_outputs: tuple[str, ...] = ()
    """Those that only some results have, such as a C++ runtime."""

    @property
    def is_shared(self) -> bool:
        """Sources have no outputs. They come from upstream or a mirror, by their own digest.

        What is built from a user's tree may be private, and its bytes depend on earlier edits.
        """
        return self.shareable and bool(self.outputs) and not (self.at or self.editables)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.abi})" if self.abi else self.name

    @property
    def source(self) -> str:
        """For a source's step, that source's name."""
        return self.name.removesuffix("-source")

    @property
    def stem(self) -> str:
        return f"{self.name}-{self.abi}" if self.abi else self.name

    @property
    def folder(self) -> str:
        """Stands for the result's folder in the commands of steps that need this one."""
        return placeholder(self.stem)

    @cached_property
    def watched(self) -> dict[str, Tree]:
        """The files that the key covers by content, and that builds read where they are."""
        arguments = (word for command in self.commands for word in command.argv)
        named = named_paths(arguments) if self.outputs else []
        return {**self.installed, **{str(path): content_at(path) for path in named}}

    @cached_property
    def _own(self) -> dict[str, str]:
        shown = (command.map(lambda s: PLACEHOLDER.sub(r"<\1>", s)) for command in self.commands)
        commands = {f"command {n}": f"cd {c.cwd} && {c}" for n, c in enumerate(shown, 1)}
        outputs = {"outputs": shlex.join(self.outputs)} if self.outputs else {}
        contents = {name: tree.digest for name, tree in self.watched.items()}
        return {**self.inputs, **commands, **outputs, **contents}

    @cached_property
    def facts(self) -> dict[str, str]:
        """Everything that the key covers, by a name that --explain can show."""
        content = {"content": self.editable.digest} if self.editable else {}
        return self._own | content | {need.label: need.key for need in self.needs}

    @cached_property
    def key(self) -> str:
        return digest([self.name, self.abi, self.facts])

    @cached_property
    def lineage(self) -> str:
        """Like the key, but the same across edits to a user's tree. It names the build folder."""
        place = str(self.at) if self.editable else None
        return digest([self.name, self.abi, self._own, place, [n.lineage for n in self.needs]])

    @cached_property
    def editables(self) -> list[Step]:
        return [step for step in in_order([self]) if step.editable]

    @property
    def trees(self) -> list[Tree]:
        """The user's folders that it rests on."""
        return [step.editable for step in self.editables if step.editable]


def in_order(goals: Iterable[Step]) -> list[Step]:
    """The goals and all that they need, each once, and each after its needs."""
    ordered: dict[str, Step] = {}

    def visit(step: Step) -> None:
        if step.key not in ordered:
            for need in step.needs:
                visit(need)
            ordered[step.key] = step

    for goal in goals:
        visit(goal)
    return list(ordered.values())
