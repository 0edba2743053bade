"""The summary shows the cause of a failure, as real programs word it."""

import subprocess
from pathlib import Path

import pytest

from tasks.engine.process import Result

from ..support import configure


def first_error(done):
    return Result(done.returncode, done.stdout.encode(), done.stderr.encode()).first_error


def test_of_cmake():
    Path("CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.19)
        project(app NONE)
        message(FATAL_ERROR "No GoogleMock\\nInstall it")""")
    error = first_error(configure("."))
    assert error.startswith("CMake Error at CMakeLists.txt:3")
    assert "No GoogleMock" in error
    assert error.endswith("Install it")


@pytest.mark.parametrize(
    ("makefile", "cause"),
    [
        ("all:\n\tabsent-compiler", "absent-compiler: No such file"),
        ("all:\n\tabsent-compiler && true", "absent-compiler: not found"),
        ("include absent.min", "absent.min: No such file"),
        ("all:\n\t-cat harmless\n\t@echo >&2; echo 'a.c:1: error: this' >&2; false", "error: this"),
    ],
)
def test_of_make(makefile, cause):
    Path("Makefile").write_text(makefile + "\n")
    error = first_error(subprocess.run("make", capture_output=True, text=True))
    assert cause in error
    assert "harmless" not in error
