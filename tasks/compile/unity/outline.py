"""Cuts preprocessed text down to what stands at namespace scope, for the parser."""

import re
from dataclasses import dataclass

from .text import WORD

Namespace = tuple[str, ...]

_ATTRIBUTE = re.compile(
    r"__(?:attribute|asm)(?:__)?\s*\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
    r"|__extension__|__restrict(?:__)?|\[\[[^\]]*\]\]"
)
_STRUCTURE = re.compile(
    r"""(?=[inex{}\#])(?:
      \b(?P<inline>inline\s+)?namespace\b(?P<name>[\w\s:]*)\{
    | (?P<linkage>\bextern\s*""\s*\{)
    | (?P<enum>\benum\b[\w\s:]*\{)
    | (?P<include>\#include\b.*)
    | [{}])""",
    re.VERBOSE,
)
_BRACE = re.compile(r"[{}]")
_STATE = re.compile(
    r"\b(?:static|thread_local)\b(?!\s+const(?:expr|\b[^*;=({]*[;=({]|\b[^;=({]*\*\s*const\b[^*;=({]*[;=({]))"
)
HAS_STATE, HAS_CALL = "/*state*/", "/*call*/"


@dataclass(frozen=True)
class Stretch:
    """Declarations that stand together in one namespace, with their bodies left empty."""

    namespace: Namespace
    """Without unnamed and inline namespaces, since lookup passes through those."""
    unnamed: bool
    enclosed: bool
    """It stands in a namespace or has a stated language linkage."""
    text: str


@dataclass(frozen=True)
class Outline:
    stretches: list[Stretch]
    nested_include: bool
    """It includes a file inside braces, so that file's text does not stand for itself."""
    c_includes: list[int]
    """Which of its includes, by number, stand in nothing but `extern "C"` braces."""
    late_include: bool
    """It includes a file after declaring something."""


def outline(code: str) -> Outline:
    code = _ATTRIBUTE.sub(" ", code)
    stretches: list[Stretch] = []
    scopes: list[tuple[Namespace, bool]] = [((), False)]
    text: list[str] = []
    nested = late = False
    c_includes: list[int] = []
    position = includes = 0

    def end_stretch() -> None:
        if len(scopes) > 1 or "".join(text).strip():
            stretches.append(Stretch(*scopes[-1], len(scopes) > 1, "".join(text)))
        text.clear()

    while found := _STRUCTURE.search(code, position):
        text.append(code[position : found.start()])
        position = found.end()
        if found["include"]:
            nested |= scopes[-1] != scopes[0]
            c_includes += [includes] * (len(scopes) > 1)
            includes += 1
            late |= bool(stretches or "".join(text).strip())
        elif found["enum"] or found[0] == "{":
            end = _closing(code, position)
            body, position = code[position:end], end + 1
            nested |= "#include" in body
            marks = HAS_STATE * bool(_STATE.search(body)) + HAS_CALL * ("(" in body)
            text.append(found[0] + (body if found["enum"] else marks) + "}")
        elif found[0] == "}":
            end_stretch()
            nested |= len(scopes) == 1
            scopes = scopes[:-1] or scopes
        else:
            end_stretch()
            namespace, unnamed = scopes[-1]
            names = WORD.findall(found["name"] or "")
            unnamed |= not names and not found["linkage"]
            scopes.append((namespace if found["inline"] else (*namespace, *names), unnamed))
    text.append(code[position:])
    end_stretch()
    return Outline(stretches, nested or len(scopes) > 1, c_includes, late)


def _closing(code: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(code, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return len(code)
