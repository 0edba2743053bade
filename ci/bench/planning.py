"""Times planning the Android matrix, and one with ten times its cells."""

import tomlkit

from tasks.engine.step import Command

from .timing import INVOKE, REQUEST, ROOT, Bench

LEVELS = range(24, 34)


def bench(timed: Bench) -> None:
    groups = REQUEST.pins.matrices["android"]
    # Each copy has API levels and a flag of its own, so that it has steps of its own.
    larger = [
        {
            **group,
            "option": [f"COPY={number}"],
            "api": [LEVELS[number - n] for n in range(len(group["api"]))],
        }
        for group in groups
        for number in range(10)
    ]
    (root := timed.run.home.root).mkdir(parents=True)
    (root / "larger.toml").write_text(tomlkit.dumps({"matrices": {"android": larger}}))
    argv, env = (
        (*INVOKE, "matrix.android", "--dry-run"),
        {"NDKILN_HOME": str(root)},
    )
    work = {
        "the usual matrix": [Command(argv, str(ROOT), env)],
        "ten times the cells": [
            Command(argv, str(ROOT), env | {"NDKILN_VERSIONS": f"{root}/larger.toml"})
        ],
        "start-up alone": [Command((*INVOKE, "cache.list"), str(ROOT), env)],
    }
    timed.repeat(work)
