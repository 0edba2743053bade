"""Asks SCons what it would run. It works in a folder of links, so the source is only read."""

import os
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..engine.context import CommandFailed, Context
from ..engine.errors import BadRequest, unknown
from ..engine.files import digest, read_record, remove, write_json
from ..engine.step import WORK, Command
from .graph import CXX_SUFFIXES, GENERATED, Compile, Graph, Link

EXPORT = Path(__file__).with_name("scons_export.py")
BUILD = "build"


def scons_command(options: Mapping[str, str], env: Mapping[str, str]) -> Command:
    """The call as one would type it. `$` is doubled, since SCons evaluates what follows one."""
    settings = (f"{name}={value.replace('$', '$$')}" for name, value in options.items())
    return Command(("scons", *settings), env=env)


def scons_version() -> str:
    from importlib.metadata import version

    return version("scons")


def configure(
    context: Context, source: Path, call: Command, targets: Sequence[str], asked: Collection[str]
) -> Graph:
    """The graph of the targets (glob patterns). The options in `asked` must exist."""
    _link_source(source, context.work)
    # What SCons does depends on no C++ file's text, so after an edit of one it is not asked again.
    trees = (tree.files for tree in context.step.trees)
    files = [{n: None if n.endswith(CXX_SUFFIXES) else f for n, f in t.items()} for t in trees]
    question, kept = digest([call.argv, targets, files]), context.work / "scons-answer.json"
    if not files or not (report := read_record(kept).get(question)):
        remove(kept)
        report = _ask(context, call, targets, asked)
        if all(tree.unchanged() for tree in context.step.trees):
            write_json(kept, {question: report})
    return Graph(
        dict(call.env),
        tuple(Compile(tuple(c["compiler"]), c["source"], c["object"]) for c in report["compiles"]),
        tuple(
            Link(k["target"], tuple(map(tuple, k["commands"])), (*k["inputs"],), (*k["aliases"],))
            for k in report["links"]
        ),
    )


def _ask(context: Context, call: Command, targets: Sequence[str], asked: Collection[str]) -> Any:
    report_file = context.work / "scons-report.json"
    remove(report_file)
    write_json(context.work / "scons-request.json", {"targets": targets})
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
    for name in asked if report.get("options") else ():
        if name not in report["options"]:
            raise unknown("option for this version:", name, report["options"])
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
    for entry in work.iterdir():
        if entry.is_symlink():
            entry.unlink()
    for entry in source.iterdir():
        ours = entry.name in (BUILD, GENERATED) or os.path.lexists(work / entry.name)
        if not ours and not entry.name.startswith("."):
            (work / entry.name).symlink_to(entry)
