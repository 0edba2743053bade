"""Reads a C++ file's directives and words, without preprocessing it."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

CODE = ("", "")
"""Stands among the directives for each stretch of other lines."""

_SPLICE = re.compile(rb"\\[ \t]*\n")
_COMMENT_OR_LITERAL = re.compile(
    rb"""
      /(?: /[^\n]*+ | \*(?:[^*]++|\*(?!/))*+\*/ )
    | "(?: (?<=R")(?P<mark>[^()\s\\"]{0,16})\(.*?\)(?P=mark)" | (?:[^"\\\n]++|\\.)*+" )
    | '(?: (?<![0-9a-fA-F]') | (?<=\bu8') ) (?:[^'\\\n]++|\\.)++'
    """,
    re.DOTALL | re.VERBOSE,
)
_DIRECTIVE = re.compile(rb"\n[ \t\f\v]*+(?:#|%:)[ \t]*+(\w*+)([^\n]*+)")
_WORD_BYTES = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_GUARD_TEST = re.compile(r"(?:ifndef |if !\s*defined[ (]+)(\w+)[ )]*")
WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Scan:
    text: bytes
    """Without comments and line splices."""

    @cached_property
    def _parts(self) -> list[bytes]:
        return _DIRECTIVE.split(self.text)

    @cached_property
    def directives(self) -> list[tuple[str, str]]:
        """The name and the rest of each."""
        found, parts = [], self._parts
        for before, name, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
            if before and not before.isspace():
                found.append(CODE)
            found.append((name.decode(), os.fsdecode(rest.strip())))
        return [*found, CODE]

    @cached_property
    def words(self) -> frozenset[bytes]:
        return _words(self.text)

    @cached_property
    def code_words(self) -> frozenset[bytes]:
        """Those outside directives."""
        return _words(b" ".join(self._parts[::3]))

    @cached_property
    def macros(self) -> frozenset[bytes]:
        """Those that it defines or undefines, under any condition."""
        return frozenset(re.findall(rb"(?:#|%:)[ \t]*(?:define|undef)[ \t]+(\w+)", self.text))

    @cached_property
    def guard(self) -> str | None:
        """The macro that guards all of it. That of `#pragma once` is empty."""
        if self.directives[0] == ("pragma", "once"):
            return ""
        test = _GUARD_TEST.fullmatch(" ".join(self.directives[0]))
        depth = 0
        for number, (name, _) in enumerate(self.directives if test else ()):
            depth += name in ("if", "ifdef", "ifndef")
            if depth == 1 and name.startswith(("el", "endif")):
                is_last = name == "endif" and number == len(self.directives) - 2
                return test[1] if test and is_last and not self._parts[-1].strip() else None
            depth -= name == "endif"
        return None

    @property
    def guard_length(self) -> int:
        """The number of directives that test and set its guard, if they come first. Or else 0."""
        if not self.guard:
            return 0 if self.guard is None else 1
        name, rest = self.directives[1]
        return 2 if name == "define" and WORD.findall(rest)[:1] == [self.guard] else 0

    @cached_property
    def is_guarded(self) -> bool:
        return self.guard == "" or (self.guard or "").encode() in self.macros


def scan(path: Path) -> Scan:
    text = b"\n".join([b"", *path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()])
    return Scan(_COMMENT_OR_LITERAL.sub(_simplified, _SPLICE.sub(b"", text)))


def _simplified(found: re.Match[bytes]) -> bytes:
    if found[0].startswith(b"/"):
        return b" "
    return found[0] if found["mark"] is None else b'""'


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.translate(_ONLY_WORDS).split())
