"""Run by SCons in place of a project's SConstruct: reads that, and writes down its commands.

SCons then builds only the files that Python functions generate. Unlike `scons -n`, this scans no
source for includes, which takes most of that time. It imports nothing of ndkiln.
"""

import json
import shlex
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import SCons.Action
import SCons.Defaults
import SCons.Node.FS
import SCons.Script
import SCons.Variables

REQUEST = json.loads(Path("ndkiln-scons-request.json").read_bytes())
OBJECTS = (".o", ".os")
known_options: list[Any] = []
compiles: list[dict[str, Any]] = []
links: list[dict[str, Any]] = []
generated: list[Any] = []
opened: set[str] = set()
templates: dict[tuple[int, int, str], list[str]] = {}


def watch_variables() -> None:
    """Note each set of options that the project declares."""
    original = SCons.Variables.Variables.Update

    def update(self: Any, *arguments: Any, **keywords: Any) -> Any:
        known_options.append(self)
        return original(self, *arguments, **keywords)

    SCons.Variables.Variables.Update = update


def note_opening(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        opened.add(str(arguments[0]))


def is_file(node: Any) -> bool:
    return isinstance(node, SCons.Node.FS.File)


def reachable(roots: list[Any]) -> list[Any]:
    """The nodes that are built on the way to the roots, each after those that it needs."""
    found: dict[Any, None] = {}

    def visit(node: Any) -> None:
        if node not in found and node.has_builder():
            for child in (*node.sources, *node.depends):
                visit(child.disambiguate())
            found[node] = None

    for root in roots:
        visit(root.disambiguate())
    return list(found)


def command_lines(node: Any, action: Any) -> list[list[str]]:
    env = node.get_build_env().Override({"MAXLINELENGTH": 2**40})
    targets, sources = [node], list(node.sources)
    if isinstance(action, SCons.Action.CommandAction):
        # Split as SCons's shell would, but let nothing be expanded.
        lines = action.process(targets, sources, env)[0]
        return [shlex.split(" ".join(w.escape(shlex.quote) for w in line)) for line in lines]
    if isinstance(action, SCons.Action.CommandGeneratorAction):
        return command_lines(node, action._generate(targets, sources, env, 0))
    return [line for part in getattr(action, "list", []) for line in command_lines(node, part)]


def export_compile(node: Any) -> None:
    """Working out a command is slow, and files of one environment and kind share theirs."""
    source = node.sources[0]
    key = (id(node.env), id(node.builder), source.suffix)
    path = source.path if source.has_builder() else source.srcnode().path
    if key not in templates:
        [argv] = command_lines(node, node.builder.action)
        templates[key] = [word for word in argv if word not in ("-o", node.path, "-c", path)]
    compiles.append({"compiler": templates[key], "source": path, "object": node.path})


def export() -> None:
    everything = [node for node in reachable(SCons.Script.DEFAULT_TARGETS) if is_file(node)]
    wanted = [
        node
        for node in everything
        if node.suffix not in OBJECTS and any(fnmatchcase(node.path, p) for p in REQUEST["targets"])
    ]
    for node in filter(is_file, reachable(wanted)):
        if node.suffix in OBJECTS:
            export_compile(node)
        elif commands := command_lines(node, node.builder.action):
            inputs = [child.path for child in (*node.sources, *node.depends) if is_file(child)]
            aliases = [
                alias.path for alias, _ in getattr(node.attributes, "shliblinks", None) or []
            ]
            links.append(
                {"target": node.path, "commands": commands, "inputs": inputs, "aliases": aliases}
            )
    generated.extend(
        n for n in everything if isinstance(n.builder.action, SCons.Action.FunctionAction)
    )


# On macOS, SCons would link a .dylib, whatever the compiler's target is.
SCons.Defaults.ConstructionEnvironment["PLATFORM"] = "posix"
watch_variables()
sys.addaudithook(note_opening)
try:
    SCons.Script.SConscript("SConstruct")
    export()
finally:
    options = sorted({option.key for variables in known_options for option in variables.options})
    opened.update(source.path for node in generated for source in node.sources)
    report = {"options": options, "compiles": compiles, "links": links, "opened": sorted(opened)}
    Path("ndkiln-scons-report.json").write_text(json.dumps(report))
SCons.Script.BUILD_TARGETS[:] = [SCons.Script.Alias("ndkiln-generated", generated)[0]]
