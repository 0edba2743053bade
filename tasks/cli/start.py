"""The entry points. They import nothing slow until a request turns out to be new."""

import sys
from io import TextIOWrapper
from typing import TYPE_CHECKING

from .pipes import tolerate_broken_pipes
from .replay import replay_or_record

if TYPE_CHECKING:
    from invoke.collection import Collection


def asked_for() -> "Collection":
    if isinstance(sys.stdout, TextIOWrapper):  # A path may hold what the terminal cannot encode.
        sys.stdout.reconfigure(errors="backslashreplace")
    tolerate_broken_pipes()
    replay_or_record(sys.argv[1:])
    from .program import tasks_for

    return tasks_for(sys.argv[1:])


def main() -> None:
    tasks = asked_for()
    from importlib.metadata import version

    from invoke.program import Program

    Program(version("ndkiln"), tasks, "ndkiln", binary_names=["ndkiln"]).run()
