"""Configures a CMake project, and reads its graph. Ninja generates files and links."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import filter as matching
from functools import cache
from pathlib import Path, PurePath

from ..engine.context import Context
from ..engine.errors import BadRequest, Failed
from ..engine.files import remove
from ..engine.home import Home
from ..engine.step import WORK, Command, Step
from ..toolchains.needs import Need, require
from ..toolchains.toolchain import PROGRAM_PAGES, Toolchain
from .copies import copy_of, make_copy
from .graph import Compile, Graph, Link
from .ninja import NinjaFile

DERIVED = "ndkiln.ninja"
# NDK r23c to r25 forget -O in a release build. Each new clang finds something new to warn of.
RELEASE_FLAGS = "-O3 -DNDEBUG -Wno-error"
Options = Mapping[str, str | bool]


@cache
def wheel(name: str) -> Step:
    """The `cmake` or `ninja` of the wheel. Its program is in bin/."""
    from importlib.metadata import distribution

    found = distribution(name)
    if name == "cmake":  # The one among the scripts starts Python first.
        folder = Path(str(found.locate_file("cmake/data")))
    else:
        program = next(file for file in found.files or () if file.name == name)
        folder = Path(str(program.locate())).resolve().parent.parent
    return Step(f"{name}-wheel", None, {"version": found.version}, at=folder.resolve())


def check_folders(home: Home, steps: Iterable[Step]) -> None:
    """The home, and those of the steps that CMake reads where the user has them."""
    for folder in (home.root, *(step.at for step in steps if step.at)):
        if found := re.search(r'[";\\\n\[\]]', str(folder)):
            raise BadRequest(f"CMake cannot take the {found[0]!r} in {folder}. Use another folder.")


@dataclass(frozen=True)
class CMakeProject:
    toolchain: Toolchain
    cmake: Step
    folder: str
    options: Options
    targets: Sequence[str]
    """Glob patterns of Ninja's targets."""
    copies: Sequence[Step] = ()
    uses: Sequence[Step] = ()
    """Results that it may search for headers and libraries."""
    user_options: Mapping[str, str] | None = None
    tools: Sequence[Step] = ()
    """Results for the host, which it must not search."""
    programs: Sequence[Need] = ()
    prepare: Callable[[Context], None] | None = None
    """Called when the copies are there, before CMake."""

    @property
    def needs(self) -> list[Step]:
        return [self.cmake, wheel("ninja"), *self.copies, *self.uses, *self.tools]

    @property
    def ninja(self) -> str:
        return f"{wheel('ninja').folder}/bin/ninja"

    @property
    def command(self) -> Command:
        toolchain = self.toolchain
        roots = [*map(copy_of, self.copies), *(step.folder for step in self.uses)]
        link_flags = " ".join(toolchain.link_flags)
        options = {
            **toolchain.cmake,
            "CMAKE_MAKE_PROGRAM": self.ninja,
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_EXPORT_COMPILE_COMMANDS": True,
            "CMAKE_POSITION_INDEPENDENT_CODE": True,
            "CMAKE_PLATFORM_NO_VERSIONED_SONAME": True,
            **{f"CMAKE_{language}_FLAGS_RELEASE": RELEASE_FLAGS for language in ("C", "CXX")},
            **{f"CMAKE_{kind}_LINKER_FLAGS": link_flags for kind in ("SHARED", "MODULE")},
            "CMAKE_EXE_LINKER_FLAGS": f"{link_flags} {PROGRAM_PAGES}" if link_flags else "",
            # A cross build searches only below its roots.
            "CMAKE_FIND_ROOT_PATH": ";".join(roots),
            "CMAKE_PREFIX_PATH": ";".join(step.folder for step in self.uses),
            "CMAKE_FIND_USE_PACKAGE_REGISTRY": False,
            "CMAKE_EXPORT_NO_PACKAGE_REGISTRY": True,
            "FETCHCONTENT_FULLY_DISCONNECTED": True,
            **self.options,
            **(self.user_options or {}),
        }
        values = {k: ("OFF", "ON")[v] if isinstance(v, bool) else v for k, v in options.items()}
        argv = (f"{self.cmake.folder}/bin/cmake", "-G", "Ninja", "-S", self.folder, "-B", WORK)
        # A project that builds another one within itself looks for Ninja again.
        path = os.pathsep.join([toolchain.path, str(PurePath(self.ninja).parent)])
        env = {"PATH": path, "GIT_CEILING_DIRECTORIES": WORK}
        return Command((*argv, *(f"-D{name}={value}" for name, value in values.items())), env=env)

    def configure(self, context: Context) -> Graph:
        require(context.step.label, self.programs)
        for source in self.copies:
            make_copy(context, source)
        if self.prepare:
            self.prepare(context)
        # It would keep what it once found, in results that have been replaced since.
        remove(context.work / "CMakeCache.txt")
        said = context.run(self.command).text
        unused = said.partition("Manually-specified variables were not used")[2].split()
        for name in (self.user_options or {}).keys() & unused:
            raise BadRequest(f"This version has no option {name}.\nLog: {context.log_file}")
        return self._graph(context)

    def _graph(self, context: Context) -> Graph:
        file = NinjaFile(os.fsdecode((context.work / "build.ninja").read_bytes()))
        targets = []
        for pattern in self.targets:
            if not (found := matching(file.by_output, pattern)):
                raise Failed(f"This version has no target {pattern}.\nLog: {context.log_file}")
            targets += found
        edges = file.needed_for(targets)
        env = dict(self.command.env)

        def ninja(text: str, names: Sequence[str]) -> None:
            (context.work / DERIVED).write_bytes(os.fsencode(text))
            context.run(Command((self.ninja, "-j1", "-f", DERIVED, "--", *names), env=env))

        def link(links: Sequence[Link]) -> None:
            context.progress("linking")
            ninja(file.linking_only({link.target: link.inputs for link in links}), targets)

        before = (name for e in edges if e.compiles for name in (*e.inputs, *e.also_needs))
        if generated := sorted(file.by_output.keys() & before):
            ninja(file.generating_only(), generated)
        by_object = _compiles(context.work)
        compiles = [by_object[edge.outputs[0]] for edge in edges if edge.compiles]
        return Graph(
            env,
            tuple(compiles),
            tuple(Link(edge.outputs[0], (), edge.inputs) for edge in edges if edge.links),
            link,
            tuple({Path(context.place(p)) for p in (self.folder, *map(copy_of, self.copies))}),
        )


def _compiles(work: Path) -> dict[str, Compile]:
    compiles = {}
    for entry in json.loads(os.fsdecode((work / "compile_commands.json").read_bytes())):
        *argv, _, output, _, _ = shlex.split(re.sub(r"\\\$?([$`])", r"\1", entry["command"]))
        compiles[output] = Compile(tuple(argv), entry["file"], output)
    return compiles
