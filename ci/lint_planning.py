"""Checks that planning reads the machine and prints only in the ways that a replay can follow.

Those are tasks/engine/machine.py and tasks/cli/console.py. A function that takes a `context` runs
only in a build, and may do as it likes. Any other statement or function is let off by a comment
above it that starts with `# Not planning:` and gives the reason.
"""

import ast
import sys
from collections.abc import Iterator, Set
from pathlib import Path

TASKS = Path(__file__).parent.parent / "tasks"
PLANNING = (
    "recipes/*.py",
    "toolchains/*.py",
    *(f"sources/{name}.py" for name in ("pins", "pins_file", "steps", "user_tree")),
    *(f"engine/{name}.py" for name in ("code", "home", "named_paths", "scheduler", "step", "tree")),
    *(f"cli/{name}.py" for name in ("build", "matrix", "running", "summary")),
    *(f"package/{name}.py" for name in ("aar", "aar_contents", "archive", "sbom", "subject")),
)
# The names of Path's methods, and of the functions in os, os.path, shutil, glob and engine/.
READS = {
    *("exists", "is_dir", "is_file", "is_symlink", "isdir", "isfile", "islink", "lexists"),
    *("access", "getmtime", "getsize", "lstat", "samefile", "stat", "which"),
    *("glob", "iglob", "iterdir", "listdir", "rglob", "scandir", "walk"),
    *("open", "read_bytes", "read_text", "readlink", "realpath", "resolve"),
    *("chunks", "file_digest", "read_cache", "read_record"),
    *("Popen", "Runner", "check_output", "popen", "system"),
}
WRITES = {"print", "stdout", "stderr"}
EXCUSE = "# Not planning: "


def faults(source: str) -> list[tuple[int, str]]:
    """Each line that goes round the two modules, with the name that it uses."""
    excused = {number for number, line in enumerate(source.splitlines(), 2) if EXCUSE in line}
    return sorted(set(_uses(ast.parse(source), excused)))


def _uses(node: ast.AST, excused: Set[int]) -> Iterator[tuple[int, str]]:
    if isinstance(node, ast.stmt) and node.lineno in excused:
        return
    match node:
        case ast.FunctionDef(args=ast.arguments(args=args)) if "context" in (a.arg for a in args):
            return
        case ast.Attribute(ast.Name("machine")):
            return
        case ast.Attribute(ast.Name("sys"), name) if name in WRITES:
            yield node.lineno, name
        case ast.Attribute(ast.Name("subprocess"), name):
            yield node.lineno, name
        case ast.Attribute(attr=name) if name in READS:
            yield node.lineno, name
        # engine/files.py has a read_text that goes through the module, and stat is a module too.
        case ast.Name(name) if name in (READS - {"read_text", "stat"}) | {"print"}:
            yield node.lineno, name
    for child in ast.iter_child_nodes(node):
        yield from _uses(child, excused)


def main() -> None:
    files = sorted(file for pattern in PLANNING for file in TASKS.glob(pattern))
    messages = [
        f"{file.relative_to(TASKS.parent)}:{line}: planning may not use `{name}`. "
        "Use engine/machine.py or cli/console.py."
        for file in files
        for line, name in faults(file.read_text())
    ]
    sys.exit("\n".join(messages) or None)


if __name__ == "__main__":
    main()
