"""Asks SCons what it would run. It works in a folder of links, so the source is only read."""

import os
import re
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
lazy from importlib.metadata import version

from ..engine.context import CommandFailed, Context
from ..engine.errors import BadRequest, unknown
from ..engine.files import digest, read_record, remove, write_json
from ..engine.step import WORK, Command, Step
from .copies import bring_in
from .graph import CXX_SUFFIXES, OURS, Compile, Graph, Link
from .links import graph_of
from .workspace import clear

EXPORT = Path(__file__).with_name("scons_export.py")
BUILD = "build"
ANSWER = f"{OURS}scons-answer.json"


def scons_command(options: Mapping[str, str], env: Mapping[str, str]) -> Command:
    """The call as one would type it. `$` is doubled, since SCons evaluates what follows one."""
    settings = (f"{name}={value.replace('$', '$$')}" for name, value in options.items())
    return Command(("scons", *settings), env=env)


def scons_version() -> str:
    return version("scons")


def configure(
    context: Context, source: Step, call: Command, targets: Sequence[str], asked: Collection[str]
) -> Graph:
    """The graph of the targets (glob patterns). The options in `asked` must exist."""
    tree = bring_in(context, source)
    # After an edit of a C++ file SCons is not asked again, unless it has read one.
    trees = (tree.files for tree in context.step.trees)
    files = [{n: None if n.endswith(CXX_SUFFIXES) else f for n, f in t.items()} for t in trees]
    question, kept = digest([call.argv, targets, files]), context.work / ANSWER
    if not (report := read_record(kept).get(question)):
        remove(kept)
        clear(context)
        _link_source(tree, context.work)
        report = _ask(context, call, targets, asked)
        if not any(name.endswith(CXX_SUFFIXES) for name in report["opened"]):
            write_json(kept, {question: report})
    flags = cache(lambda words: tuple(map(_dotted_flag, _without_repeated_pic(words))))
    compiles = [
        Compile(flags(tuple(c["compiler"])), _dotted(c["source"]), c["object"])
        for c in report["compiles"]
    ]
    links = [
        Link(k["target"], tuple(map(tuple, k["commands"])), (*k["inputs"],), (*k["aliases"],))
        for k in report["links"]
    ]
    return graph_of(call.env, compiles, links)


def _without_repeated_pic(flags: tuple[str, ...]) -> tuple[str, ...]:
    """SCons adds -fPIC for a shared library, wherever else it stands already."""
    if {flag for flag in flags if re.fullmatch("(?i)-f(no-)?pi[ce]", flag)} != {"-fPIC"}:
        return flags
    return tuple(f for n, f in enumerate(flags) if f != "-fPIC" or n == flags.index(f))


def _dotted(path: str) -> str:
    """With one spelling for each folder, a precompiled header cannot change what __FILE__ is."""
    return path if path == "." or path.startswith(("/", "./")) else f"./{path}"


def _dotted_flag(flag: str) -> str:
    return f"-I{_dotted(flag[2:])}" if flag.startswith("-I") and flag[2:] else flag


def _ask(context: Context, call: Command, targets: Sequence[str], asked: Collection[str]) -> Any:
    report_file = context.work / f"{OURS}scons-report.json"
    remove(report_file)
    write_json(context.work / f"{OURS}scons-request.json", {"targets": targets})
    shutil.copyfile(EXPORT, context.work / EXPORT.name)  # SCons resolves paths from its folder.
    env = {
        **call.env,
        "PYTHONHASHSEED": "0",  # ACL orders its files with sets.
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUTF8": "1",
        "GIT_CEILING_DIRECTORIES": str(context.work.parent),  # ACL asks git for a revision.
    }
    argv = (sys.executable, "-P", "-m", "SCons", "-Q", "-f", EXPORT.name, *call.argv[1:])
    failure = None
    try:
        context.run(replace(call, argv=argv, env=env, cwd=WORK))
    except CommandFailed as error:
        failure = error
    report = read_record(report_file)
    known = report.get("options")
    if known and (strange := [name for name in asked if name not in known]):
        raise unknown("option for this version:", strange[0], known)
    if failure and asked and report and not report["links"] and failure.result.status > 0:
        lines = failure.result.text.strip().splitlines()
        cause = "\n".join(
            line for line in lines[-4:] if line and not line.startswith(("CC ", "CXX "))
        )
        raise BadRequest(f"SConstruct refuses these options:\n{cause}\nLog: {context.log_file}")
    if failure:
        raise failure
    return report


def _link_source(source: Path, work: Path) -> None:
    for entry in source.iterdir():
        ours = entry.name == BUILD or os.path.lexists(work / entry.name)
        if not ours and not entry.name.startswith("."):
            (work / entry.name).symlink_to(entry.relative_to(work))
