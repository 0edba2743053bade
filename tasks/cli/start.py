"""The entry points. They import nothing slow until a request turns out to be new."""

import sys
from io import TextIOWrapper
lazy from importlib.metadata import version

lazy from invoke.collection import Collection
lazy from invoke.program import Program

from .pipes import tolerate_broken_pipes
from .replay import replay_or_record
lazy from .program import tasks_for


def asked_for() -> Collection:
    if isinstance(sys.stdout, TextIOWrapper):  # A path may hold what the terminal cannot encode.
        sys.stdout.reconfigure(errors="backslashreplace")
    tolerate_broken_pipes()
    replay_or_record(sys.argv[1:])

    return tasks_for(sys.argv[1:])


def main() -> None:
    tasks = asked_for()

    Program(version("ndkiln"), tasks, "ndkiln", binary_names=["ndkiln"]).run()
