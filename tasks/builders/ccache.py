"""Settings for ccache, if it is installed."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..engine.context import Context
from ..engine.files import digest, user_path, walk
from ..toolchains.needs import CCACHE
from .graph import Graph
from .workspace import Workspace

SUM = ".sum"
"""ccache reads this beside a precompiled header, whose own bytes hold the build folder's path."""


@dataclass(frozen=True)
class Ccache:
    program: str
    env: dict[str, str]


def find_ccache(
    context: Context, graph: Graph, toolchain_key: str, workspace: Workspace
) -> Ccache | None:
    """None also for a project whose assembly reads files, which ccache would not see change."""
    if os.environ.get("CCACHE_DISABLE") or workspace.embedding or not (program := CCACHE.find()):
        return None
    home = context.shared.home
    folder = user_path(os.environ.get("CCACHE_DIR") or str(home.ccache)).absolute()
    context.shared.store.claim(folder)
    # ccache sees the files that a compiler read, but not a new one that would now be found first.
    needs = (need for need in context.step.needs if need.editables or not need.at)
    names = [[name for name, _ in walk(Path(context.place(need.folder)))] for need in needs]
    identity = [toolchain_key, names, sorted(workspace.present)]
    # It leaves these flags out of its own key, though they decide __FILE__.
    identity += sorted(flag for flag in graph.flags if "-prefix-map=" in flag)
    settings = {
        "DIR": str(folder),
        "BASEDIR": str(context.work),  # A precompiled header names its files by absolute paths.
        "COMPILERTYPE": "clang",
        "COMPILERCHECK": f"string:{digest(identity)}",
        # It distrusts files that were just written, but nothing here changes while it is read.
        "SLOPPINESS": "pch_defines,time_macros,include_file_ctime,include_file_mtime",
        # A miss then costs no run of the preprocessor.
        **dict.fromkeys(("DEPEND", "NOHASHDIR", "PCH_EXTSUM"), "1"),
    }
    return Ccache(str(program.absolute()), {f"CCACHE_{k}": v for k, v in settings.items()})
