"""Configures a CMake project, and reads its graph."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import filter as matching
from functools import lru_cache
from pathlib import Path, PurePath

from ..engine.context import Context
from ..engine.errors import BadRequest, Failed
from ..engine.home import Home
from ..engine.step import WORK, Command, Step
from ..toolchains.needs import Need, require
from ..toolchains.toolchain import Toolchain
from .copies import copy_of, make_copy
from .graph import OURS, Compile, Graph, Link
from .manifest import read_manifest
from .ninja import ask_ninja, wheel
from .workspace import clear

# NDK r23c to r25 forget -O in a release build. Each new clang finds something new to warn of.
RELEASE_FLAGS = "-O3 -DNDEBUG -Wno-error"
# CMake 4 refuses a project that asks for less than 3.5. The environment reaches nested ones too.
OLD_PROJECTS = {"CMAKE_POLICY_VERSION_MINIMUM": "3.5"}
SCRIPT = f"{WORK}/{OURS}script.cmake"
Options = Mapping[str, str | bool]
_PLAIN_WORDS = re.compile(r"""(?:[^"'\\$`&|;<>()*?]++|\\.|"(?:[^"\\$`]++|\\.)*+"|'[^'\\]*+')*+""")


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
    path_macros: Sequence[str] = ()
    """Macros that hold a folder of the build, and in which a relative path does as well."""
    harmless_at_start: Sequence[str] = ()
    """For the audit: parts of the symbols whose use by an initialiser changes nothing."""
    kept_apart: Sequence[str] = ()
    """Ends of the paths of sources that a unity build must not merge, as the audit has shown."""
    script: str = ""
    """CMake code that runs in the project's first `project()`, to work around its faults."""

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
            "CMAKE_POSITION_INDEPENDENT_CODE": True,
            "CMAKE_PLATFORM_NO_VERSIONED_SONAME": True,
            **{f"CMAKE_{language}_FLAGS_RELEASE": RELEASE_FLAGS for language in ("C", "CXX")},
            **{f"CMAKE_{kind}_LINKER_FLAGS": link_flags for kind in ("SHARED", "MODULE", "EXE")},
            # A cross build searches only below its roots.
            "CMAKE_FIND_ROOT_PATH": ";".join(roots),
            "CMAKE_PREFIX_PATH": ";".join(step.folder for step in self.uses),
            "CMAKE_FIND_USE_PACKAGE_REGISTRY": False,
            "CMAKE_EXPORT_NO_PACKAGE_REGISTRY": True,
            "FETCHCONTENT_FULLY_DISCONNECTED": True,
            **({"CMAKE_PROJECT_TOP_LEVEL_INCLUDES": SCRIPT} if self.script else {}),
            **self.options,
            **(self.user_options or {}),
        }
        values = {k: ("OFF", "ON")[v] if isinstance(v, bool) else v for k, v in options.items()}
        argv = (f"{self.cmake.folder}/bin/cmake", "-G", "Ninja", "-S", self.folder, "-B", WORK)
        # A project that builds another one within itself looks for Ninja again.
        path = os.pathsep.join([toolchain.path, str(PurePath(self.ninja).parent)])
        env = {"PATH": path, "GIT_CEILING_DIRECTORIES": WORK, **OLD_PROJECTS}
        return Command((*argv, *(f"-D{name}={value}" for name, value in values.items())), env=env)

    def lay_out(self, context: Context) -> None:
        """Put all that CMake needs into the build folder, and remove all else."""
        require(context.step.label, self.programs)
        clear(context)
        for source in self.copies:
            make_copy(context, source)
        if self.script:
            Path(context.place(SCRIPT)).write_text(self.script)
        if self.prepare:
            self.prepare(context)

    def configure(self, context: Context) -> Graph:
        self.lay_out(context)
        said = context.run(self.command).text
        unused = said.partition("Manually-specified variables were not used")[2].split()
        if unknown := sorted((self.user_options or {}).keys() & unused):
            raise BadRequest(f"This version has no option {unknown[0]}.\nLog: {context.log_file}")
        return self._graph(context)

    def _graph(self, context: Context) -> Graph:
        manifest = read_manifest(os.fsdecode((context.work / "build.ninja").read_bytes()))
        targets = []
        for pattern in self.targets:
            if not (found := matching(manifest.by_output, pattern)):
                raise Failed(f"This version has no target {pattern}.\nLog: {context.log_file}")
            targets += found
        edges = manifest.needed_for(targets)
        entries = json.loads(ask_ninja(context, "build.ninja", "compdb"))
        lines = {entry["output"]: entry["command"] for entry in entries}
        objects = (edge.outputs[0] for edge in edges if "_COMPILER__" in edge.rule)
        compiles = (_read_compile(lines[name], name) for name in objects)
        links = (Link(e.outputs[0], (), e.inputs) for e in edges if "_LINKER__" in e.rule)
        folders = dict.fromkeys((self.folder, *map(copy_of, self.copies)))
        return Graph(
            env=self.command.env,
            compiles=tuple(filter(None, compiles)),
            links=tuple(links),
            manifest=manifest,
            targets=tuple(targets),
            trees=tuple(Path(context.place(folder)) for folder in folders),
        )


def _read_compile(line: str, output: str) -> Compile | None:
    """None if the shell command is not one ordinary run of a compiler. It then stays as it is."""
    start, _, end = line.partition(" -MD -MT ")
    compiler = _words(start)
    if compiler and PurePath(compiler[0]).name in ("ccache", "sccache"):
        compiler = compiler[1:]  # A project's own would not notice a header that hides another.
    is_clang = compiler and "clang" in PurePath(compiler[0]).name and "=" not in compiler[0]
    match _words(end):
        case [_, "-MF", _, "-o", _, "-c", source] if is_clang and f"@{output}.rsp" not in compiler:
            return Compile(compiler, source, output)
    return None


@lru_cache(maxsize=256)
def _words(text: str) -> tuple[str, ...]:
    """The words of a shell command, or none if a shell would do more than split and unquote it."""
    if not _PLAIN_WORDS.fullmatch(text):
        return ()
    return tuple(shlex.split(re.sub(r"\\([$`])|(\\.)", r"\1\2", text)))
