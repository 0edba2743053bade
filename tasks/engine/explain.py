"""Why a step is not cached: how its inputs differ from those of its latest build."""

from pathlib import Path

from .files import read_record, write_json
from .home import Home
from .reads import differing
from .step import Step
from .store import Store


def _latest(home: Home, step: Step) -> Path:
    return home.state / "latest" / f"{step.stem}.json"


def remember(home: Home, step: Step) -> None:
    write_json(_latest(home, step), step.facts)


def explain(home: Home, step: Step) -> list[str]:
    entry = Store(home).recorded(step)
    if entry and (paths := differing(home, entry.reads)):
        return [f"{path}, which its build read, changed" for path in paths]
    before: dict[str, str] = read_record(_latest(home, step))
    if not before:
        return ["it has not been built here before"]
    changes = [
        f"{name} changed: {_difference(before.get(name, ''), step.facts.get(name, ''))}"
        for name in {**step.facts, **before}
        if before.get(name) != step.facts.get(name)
    ]
    return changes or ["its stored result is missing or was changed"]


def _difference(old: str, new: str) -> str:
    def only_in(one: str, other: str) -> str:
        words = [word for word in one.split() if word not in other.split()]
        return " ".join(word[:12] if len(word) == 64 else word for word in words) or "(nothing)"

    return f"{only_in(old, new)} -> {only_in(new, old)}"
