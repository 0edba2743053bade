"""A run's outcomes as text and as JSON."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from ..engine.context import Run
from ..engine.scheduler import Outcome
from ..engine.step import Command, Step
from .console import show


@dataclass
class Summary:
    run: Run
    outcomes: Sequence[Outcome]
    folders: Mapping[str, Path]
    """By key: where a result is shown, if not in the store."""
    reasons: dict[str, list[str]] = field(default_factory=dict)

    def steps(self) -> list[dict[str, Any]]:
        return [
            {
                "name": step.name,
                "abi": step.abi,
                "key": step.key,
                "status": outcome.status,
                "mode": step.inputs.get("mode"),
                "needs": [need.key for need in step.needs],
                "commands": [asdict(command) for command in self._commands(step)],
                "outputs": [str(self._folder(step) / name) for name in _outputs(outcome)],
                "seconds": round(outcome.seconds, 3),
                "folder": str(self._folder(step)),
                "shared": step.key in self.run.taken,
                "notes": outcome.entry.notes if outcome.entry else [],
                **({"explain": self.reasons[step.key]} if step.key in self.reasons else {}),
            }
            for outcome in self.outcomes
            for step in [outcome.step]
        ]

    def plan(self) -> str:
        lines = []
        for outcome in self.outcomes:
            step = outcome.step
            lines.append(f"{step.label}: {outcome.status}, key {step.key[:12]}")
            lines += [f"  mode: {step.inputs['mode']}"] if "mode" in step.inputs else []
            lines += [f"  pin: {step.inputs['pin']}"] if "pin" in step.inputs else []
            lines += [f"  assumed: {step.missing}"] if step.missing else []
            for command in self._commands(step):
                lines += (f"  $ cd {shlex.quote(command.cwd)}", f"  $ {command}")
            lines += (f"  -> {_short(self._folder(step) / name)}" for name in _outputs(outcome))
        return "\n".join(lines)

    def table(self) -> str:
        rows: list[tuple[str, ...]] = [("Step", "Status", "Mode", "Time", "Size", "Output")]
        notes: dict[str, None] = {}
        for outcome in self.outcomes:
            step, entry = outcome.step, outcome.entry
            status = "shared" if step.key in self.run.taken else outcome.status
            mode = step.inputs.get("mode", "")
            head: tuple[str, ...] = (step.label, status, mode, f"{outcome.seconds:.1f} s")
            shown = [
                (size_text(entry.files[name].get("size", 0)), _short(self._folder(step) / name))
                for name in _outputs(outcome)
                if entry
            ]
            there = outcome.status in ("built", "cached")
            for line in shown or [("", _short(self._folder(step)) if there else "")]:
                rows.append((*head, *line))
                head = ("",) * len(head)
            notes |= dict.fromkeys(entry.notes if entry else ())
        return "\n".join(["", columns(rows), *(f"Note: {note}" for note in notes)])

    def _folder(self, step: Step) -> Path:
        return self.folders.get(step.key) or self.run.store.result(step)

    def _commands(self, step: Step) -> list[Command]:
        return [command.map(partial(self.run.store.place, step)) for command in step.commands]


def _outputs(outcome: Outcome) -> list[str]:
    if not outcome.entry:
        return list(outcome.step.outputs)
    patterns = (*outcome.step.outputs, *outcome.step.optional_outputs)
    return [name for p in patterns for name in outcome.entry.files if fnmatchcase(name, p)]


def columns(rows: Iterable[Sequence[str]]) -> str:
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows)


def show_settings(report: dict[str, Any], purpose: str, settings: Mapping[str, str]) -> None:
    report.setdefault("settings", {})[purpose] = dict(settings)
    lines = (f"  export {name}={shlex.quote(value)}" for name, value in settings.items())
    show(f"To use {purpose}:", *lines)


def print_json(report: Mapping[str, Any]) -> None:
    show(json.dumps(report, indent=2))


def size_text(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.1f} MB" if size >= 1e5 else f"{size / 1e3:.1f} kB"


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
