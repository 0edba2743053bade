"""Runs one task as a program of its own, for `python -m ci.NAME`."""

import sys
from typing import Any

from invoke.collection import Collection
from invoke.program import Program
from invoke.tasks import Task


def run_task(task: Task[Any]) -> None:
    Program(namespace=Collection(task)).run([task.name, task.name, *sys.argv[1:]])
