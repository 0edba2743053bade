"""What the README and docs/ show must work."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tasks.cli.program import all_tasks
from tasks.engine.files import file_digest

from ..conftest import ROOT

namespace = all_tasks()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def shown(program):
    lines = (line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines())
    commands = (shlex.split(line, comments=True) for line in lines)
    return sorted({shlex.join(c[c.index(program) + 1 :]) for c in commands if program in c})


# device.list would start an adb server. The device tests run it against one of their own.
@pytest.mark.parametrize("command", [line for line in shown("invoke") if line != "device.list"])
def test_each_task_that_is_shown_can_be_planned(invoke, command, monkeypatch):
    task, *flags = shlex.split(command)
    monkeypatch.setenv("NDKILN_REMOTE_CACHE", ".")
    mace = ("mace/mace.bzl", "third_party/nnlib/ops.h", "third_party/nnlib/hexagon_nn.h")
    for path in (Path("mobilenet.tflite"), *(Path.home() / "src/mace" / name for name in mace)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"\0\0\0\0TFL3")
    can_be_dry = any("dry-run" in argument.names for argument in namespace[task].get_arguments())
    invoke(task, *flags, *["--dry-run"] * can_be_dry)


def test_each_session_that_is_shown_exists():
    for selection in {command.partition(" -- ")[0] for command in shown("nox")}:
        argv = [
            sys.executable,
            "-m",
            "nox",
            "-f",
            ROOT / "noxfile.py",
            "-l",
            *shlex.split(selection),
        ]
        assert "\n* " in subprocess.run(argv, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
        text = (page.parent / name if name else page).read_text()
        titles = (re.sub(r"[^\w -]", "", t).lower() for t in re.findall(r"(?m)^#+ (.*)", text))
        assert anchor in ["", *(title.replace(" ", "-") for title in titles)], (name, anchor)


def test_another_project_adds_the_recipe_that_the_manual_shows(invoke, pins, ndk):
    page = ROOT / "docs/extending.md"
    Path("tasks.py").write_text(blocks(page, "python")[0])
    Path("greeter/include").mkdir(parents=True)
    Path("greeter/include/greeter.h").write_text("const char *greeting();")
    Path("greeter/greeter.cpp").write_text("const char *greeting() { return LOUD; }")
    Path("greeter/CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.19)
        project(greeter CXX)
        add_library(greeter SHARED greeter.cpp)
        target_compile_definitions(greeter PRIVATE LOUD="loud is ${LOUD}")""")
    archive = Path(shutil.make_archive("greeter", "tar", ".", "greeter")).absolute()
    pins(
        blocks(page, "toml")[0]
        .replace("URL", archive.as_uri())
        .replace("DIGEST", file_digest(archive))
    )
    invoke("build.greeter", "--ndk", ndk, "--loud", root=Path.cwd())
    assert b"loud is ON" in Path("out/arm64-v8a/greeter/lib/libgreeter.so").read_bytes()
    assert Path("out/arm64-v8a/greeter/include/greeter.h").is_file()
    invoke("build.acl", "--dry-run", root=Path.cwd())


def test_help_and_completion_cover_every_task_and_flag():
    def ndkiln(*arguments):
        argv = [Path(sys.executable).with_name("ndkiln"), *arguments]
        return subprocess.run(argv, capture_output=True, text=True, check=True).stdout

    assert "complete -F _complete_ndkiln -o default ndkiln" in ndkiln(
        "--print-completion-script=bash"
    )
    assert set(ndkiln("--complete", "--", "ndkiln").split()) == set(namespace.task_names)
    for name in namespace.task_names:
        assert namespace[name].__doc__
        assert all(argument.help for argument in namespace[name].get_arguments())
    for name in ("build.armnn", "package.aar", "pins.set"):
        flags = {f"--{a.names[0]}" for a in namespace[name].get_arguments() if not a.positional}
        given = ["x"] * len(namespace[name].positional)
        assert flags <= set(ndkiln("--complete", "--", "ndkiln", name, *given, "--").split())
        assert flags <= set(re.findall(r"--[\w-]+", ndkiln("--help", name).replace("[no-]", "")))
