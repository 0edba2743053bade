"""All tasks, for Invoke and for the installed `ndkiln` program."""

from collections.abc import Sequence
from importlib import import_module

from invoke.collection import Collection

# By what a task's name begins with, the module whose `namespace` has it.
MODULES = {
    **{name: name for name in ("doctor", "verify", "fetch", "build", "matrix", "package")},
    **{name: name for name in ("audit", "cache", "pins", "device")},
    "ci": "workflows",
}
LISTING = {"--list", "-l", "--complete"}


def _load(prefix: str) -> Collection:
    found: Collection = import_module(f".{MODULES[prefix]}", __package__).namespace
    return found


def all_tasks() -> Collection:
    parts = list(map(_load, MODULES))
    loose = (task for part in parts if not part.name for task in part.tasks.values())
    return Collection(*loose, *(part for part in parts if part.name))


def tasks_for(argv: Sequence[str]) -> Collection:
    """Only those that are named. Importing the others, and Invoke's copying them, takes 0.1 s."""
    chosen = Collection()
    for word in argv:
        prefix, dot, name = word.partition(".")
        if prefix in MODULES and dot and name in (tasks := _load(prefix).tasks):
            if prefix not in chosen.collections:
                chosen.add_collection(Collection(prefix))
            chosen.collections[prefix].add_task(tasks[name])
        elif word in MODULES and not _load(word).name:
            chosen.add_task(_load(word).tasks[word])
    is_listing = any(word.partition("=")[0] in LISTING for word in argv)
    return chosen if chosen.task_names and not is_listing else all_tasks()
