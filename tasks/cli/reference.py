"""The manual's page of all tasks and flags, from the tasks themselves."""

from collections.abc import Mapping
from typing import Any

from invoke.collection import Collection
from invoke.tasks import Task

HEAD = "<!-- Made by `invoke ci.generate` from the tasks. Edit those. -->\n"
COMMON_TO, OFTEN_TAKEN = "build.flatbuffers", ("build.acl", "build.armnn")


def reference(namespace: Collection) -> str:
    tasks = {name: _flags(namespace[name]) for name in sorted(namespace.task_names)}
    common = tasks[COMMON_TO]
    lines = [f"{HEAD}# Reference", "", "## Every build", "", *_table(common)]
    for name, flags in tasks.items():
        task = namespace[name]
        lines += ["", f"## {' '.join([name, *map(str.upper, task.positional)])}", "", task.__doc__]
        groups = {"every build": common} | {n: tasks[n] for n in OFTEN_TAKEN if n != name}
        taken = {title: group for title, group in groups.items() if group.keys() <= flags.keys()}
        if links := [f"[{title}](#{title.replace('.', '').replace(' ', '-')})" for title in taken]:
            lines += ["", f"It takes the flags of {' and '.join(links)}."]
        flags = {f: text for f, text in flags.items() if not any(f in g for g in taken.values())}
        lines += ["", *_table(flags)] if flags else []
    return "\n".join(lines) + "\n"


def _flags(task: Task[Any]) -> dict[str, str]:
    flags = {}
    for argument in task.get_arguments():
        name = argument.nicknames[0] if argument.nicknames else argument.names[0]
        if argument.positional:
            flags[name.upper()] = str(argument.help)
        elif argument.default is True:
            flags[f"--no-{name}"] = f"Not this default: {argument.help}"
        else:
            flags[f"--{name}{' VALUE' * argument.takes_value}"] = str(argument.help)
    return flags


def _table(flags: Mapping[str, str]) -> list[str]:
    rows = (f"| `{flag}` | {text.replace('<', '&lt;')} |" for flag, text in flags.items())
    return ["| Flag | Meaning |", "|---|---|", *rows]
