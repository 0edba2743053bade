"""Puts ccache before the compiler, if it is installed."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..engine.context import Context
from ..engine.files import digest, user_path, walk
from ..engine.step import Command
from ..toolchains.needs import CCACHE
from .graph import GENERATED, HEADERS, Graph

SUM = ".sum"
"""ccache reads this beside a precompiled header, whose own bytes hold the build folder's path."""


@dataclass(frozen=True)
class Ccache:
    program: str
    env: dict[str, str]

    def wrap(self, command: Command) -> Command:
        return Command((self.program, *command.argv), command.cwd, {**command.env, **self.env})


def find_ccache(context: Context, graph: Graph) -> Ccache | None:
    if os.environ.get("CCACHE_DISABLE") or not (program := CCACHE.find()):
        return None
    home, step = context.shared.home, context.step
    folder = user_path(os.environ.get("CCACHE_DIR") or str(home.ccache)).absolute()
    context.shared.store.claim(folder)
    # ccache sees the headers that a unit read, but not a new one that would now be found first.
    results = (Path(context.place(need.folder)) for need in step.needs if not need.at)
    names = [name for root in (context.work, *results) for name, _ in walk(root)]
    names += (name for tree in step.trees for name in tree.files)
    headers = {name for name in names if name.endswith(HEADERS) and not name.startswith(GENERATED)}
    # It distrusts files that were just written, as many are here. Only a user's can still change.
    fresh = [] if step.editables else ["include_file_ctime", "include_file_mtime"]
    settings = {
        "DIR": str(folder),
        "BASEDIR": str(context.work),  # A precompiled header names its files by absolute paths.
        "COMPILERTYPE": "clang",
        "COMPILERCHECK": f"string:{digest([graph.compiler, sorted(headers)])}",
        "SLOPPINESS": ",".join(["pch_defines", "time_macros", *fresh]),
        # A miss then costs no run of the preprocessor.
        **dict.fromkeys(("DEPEND", "NOHASHDIR", "PCH_EXTSUM"), "1"),
    }
    return Ccache(str(program.absolute()), {f"CCACHE_{k}": v for k, v in settings.items()})
