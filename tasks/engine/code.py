"""Digests of Python code: a module and all that it imports, without comments and docstrings."""

import ast
import hashlib
import json
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
lazy from importlib.metadata import version

from . import machine, memory
from .errors import BadRequest
from .files import digest
from .machine import CTIME
from .tree import content_at

PACKAGE = Path(__file__).parent.parent
PACKAGE_NAME = __name__.partition(".")[0]
# They choose, fetch, run and show steps. What they decide of a result is among its inputs.
NOT_LOGIC = tuple(
    f"{PACKAGE}/{name}" for name in ("cli/", "engine/", "sources/", "recipes/catalogue.py")
)
# Of the libraries that ndkiln imports, these decide results: they group files into units.
DECIDING_LIBRARIES = {"tree_sitter": "tree-sitter", "tree_sitter_cpp": "tree-sitter-cpp"}
FILE_NAME = re.compile(r"[\w.][\w./-]*\.\w+")


class Module(NamedTuple):
    digest: str
    imports: list[str]
    """Dotted names. A relative one starts with its dots."""
    file_names: list[str]
    """The strings that may name a file beside it, such as a script that another program runs."""


Part = tuple[str, str]
"""A name, and a digest or a version."""


def code_digest(file: Path) -> str:
    """The same wherever the code is installed, and for every version of Python."""
    parts: set[Part] = set()
    modules = [file]
    for module in modules:
        for found in _uses(module):
            if not isinstance(found, Path):
                parts.add(found)
            elif found not in modules:
                modules.append(found)
    return digest(sorted(parts))


@cache
def _uses(file: Path) -> set[Part | Path]:
    """What a module adds to a digest, and the modules that it leads to."""
    module = _module(file)
    found: set[Part | Path] = {(file.name, module.digest)}
    for path in filter(machine.is_file, (file.parent / name for name in module.file_names)):
        found.add(path if path.suffix == ".py" else (path.name, content_at(path).digest))
    for name in module.imports:
        found.update(_imported(name, file))
    return {used for used in found if not str(used).startswith(NOT_LOGIC)}


def _imported(name: str, importer: Path) -> Iterator[Part | Path]:
    """The files that an import runs. An installed library counts as a whole."""
    words = name.lstrip(".").split(".")
    top = words[0]
    if dots := len(name) - len(name.lstrip(".")):
        package = importer.parents[dots - 1]
        yield from filter(machine.is_file, [package / "__init__.py"])
        yield from _along(package, words)
    elif importer.is_relative_to(PACKAGE):
        if top in DECIDING_LIBRARIES:
            yield top, version(DECIDING_LIBRARIES[top])
    elif top == PACKAGE_NAME:
        yield from _along(PACKAGE, words[1:])
    elif top in {*sys.stdlib_module_names, "invoke", "__main__"}:
        yield from _along(importer.parent, words)  # The user's own module may have such a name.
    elif spec := find_spec(top):
        for place in map(Path, spec.submodule_search_locations or filter(None, [spec.origin])):
            if place.parent.name in ("site-packages", "dist-packages") or place.suffix == ".so":
                yield top, content_at(place).digest
            else:
                yield from _along(place.parent, words)


def _along(folder: Path, words: Iterable[str]) -> Iterator[Path]:
    """The packages on the way to a dotted name, and its module."""
    for word in words:
        if machine.is_file(module := folder / f"{word}.py"):
            yield module
        if not machine.is_dir(folder := folder / word):
            return
        if machine.is_file(package := folder / "__init__.py"):
            yield package


def _module(file: Path) -> Module:
    if not (status := machine.status(file)):
        raise BadRequest(f"The recipe's file {file} does not exist. Pass its `__file__`.")
    fields = memory.cache("code").get(
        name=str(file),
        state=(status, machine.status(__file__)),
        changed_ns=status[CTIME],
        compute=lambda: tuple(_parse(file)),
    )
    return Module._make(fields)


def _parse(file: Path) -> Module:
    source = machine.read_bytes(file)
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError:  # It is for another Python, or no build gets past it.
        return Module(hashlib.sha256(source).hexdigest(), [], [])
    imports: list[str] = []
    strings: list[str] = []

    def plain(node: Any) -> object:
        """A node as JSON. Empty fields are left out, since each release of Python adds some."""
        kind = type(node)
        if kind is ast.Name:
            return node.id
        if kind is ast.Constant:
            if isinstance(node.value, str):
                strings.append(node.value)
            return [ascii(node.value)]
        if kind in (ast.Import, ast.ImportFrom, ast.Call):
            imports.extend(_import_names(node))
        values = ((name, getattr(node, name, None)) for name in node._fields)
        fields = {name: value for name, value in values if value not in (None, [])}
        if isinstance(body := fields.get("body"), list):
            fields["body"] = [statement for statement in body if not _is_docstring(statement)]
        return [kind.__name__, fields]

    text = json.dumps(tree, default=plain, check_circular=False)
    file_names = {*filter(FILE_NAME.fullmatch, strings)} if b"__file__" in source else set()
    return Module(hashlib.sha256(text.encode()).hexdigest(), imports, sorted(file_names))


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _import_names(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names, level):
            start = "." * level + (f"{module}." if module else "")
            return [start + alias.name for alias in names]
        case ast.Call(
            ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
            [ast.Constant(str(name)), *_],
        ):
            return [name]
    return []
