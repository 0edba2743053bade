"""Has the preprocessor read a prefix, and checks against that what was assumed of it."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence

from ..units import including, unescape
from .hazards import Hazards
from .prefix import Include, Prefix
from .survey import Files, Preprocessor

AGAIN = "\n@again@\n"
_MARKER = re.compile(r'\n# \d+ "([^<].*)" ([12])')
_SETTING = re.compile(r"\n#(define|undef) (\w+)(.*)")
_PRAGMA = re.compile(r"\n#pragma +(.*)")
_TOKENS = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)
# These leave nothing behind that a precompiled header would lose.
_PASSING = re.compile(r"message|warning|(?:no)?unroll|(?:GCC|clang) +(?:system_header|unroll|loop)")
_PAIRED = re.compile(r"(?:GCC|clang) +(diagnostic|visibility) +(\w+)|(pack) *\( *(push|pop)")


class Trace:
    def __init__(
        self,
        preprocessor: Preprocessor,
        files: Files,
        lines: Sequence[Include],
        again: set[Include],
    ) -> None:
        """Read the headers of `lines`, and then each of `again` once more."""
        self._files, repeated = files, sorted(again)
        text = "\n".join(including(header.text for header in lines))
        result = preprocessor.run([AGAIN.join([text, *including(h.text for h in repeated)])], "-dD")
        first, *later = f"{os.fsdecode(result.stdout)}\n".split(AGAIN.rstrip())
        self._is_whole = not result.status and len(later) == len(repeated)
        self._is_whole &= _pragmas_are_closed(first)
        self._finished = self._finished_files(first)
        self._times_read = Counter(self._finished)
        settings = _SETTING.findall(first)
        self._macros = _macros_after(settings)
        self._undefined = {name for directive, name, _ in settings if directive == "undef"}
        outputs = dict(zip(repeated, later, strict=False))
        self._idle = {header for header, output in outputs.items() if self._does_nothing(output)}
        self._guarded = {h for h, output in outputs.items() if not _MARKER.search(output)}

    def _finished_files(self, output: str) -> list[str]:
        """The files in the order in which the preprocessor reached their ends."""
        stack, finished = [], []
        for name, flag in _MARKER.findall(output):
            if flag == "1":
                stack.append(self._files.real(unescape(name)))
            elif stack and (real := stack.pop()) not in stack:  # It may include itself.
                finished.append(real)
        return finished

    def _does_nothing(self, output: str) -> bool:
        """Whether it gives no token, and leaves each macro as it was."""
        last = _macros_after(_SETTING.findall(output))
        same_macros = all(self._macros.get(name) == text for name, text in last.items())
        return same_macros and not _TOKENS.search(output) and _pragmas_are_closed(output)

    def confirms(self, prefix: Prefix, length: int, source: str, hazards: Hazards) -> bool:
        """Whether the source reads just this in its first steps, and nothing of it afterwards."""
        if not self._is_whole or not self._idle.issuperset(repeated_by(prefix, length)):
            return False
        read: set[str] = set()
        position = 0
        for step in prefix.steps[:length]:
            if not all(self._is_skipped(header, read) for header in step.skipped):
                return False
            try:
                end = self._finished.index(step.header.real, position) + 1
            except ValueError:  # Then it must have been read, and not through its own lines.
                if step.is_opened or step.header.real not in read:
                    return False
                continue
            read.update(self._finished[position:end])
            position = end
            if not read.isdisjoint((source, *step.parents)):
                return False
        is_known = hazards.headers.keys() >= read and hazards.barred.isdisjoint(read)
        return is_known and position == len(self._finished)

    def _is_skipped(self, header: Include, read: Collection[str]) -> bool:
        """Whether it was read, and has had its guard ever since."""
        scan = self._files.scan(header.real)
        set_at_once = scan.guard_length or self._times_read[header.real] == 1
        is_guarded = header in self._guarded and set_at_once and scan.guard not in self._undefined
        return bool(is_guarded) and header.real in read


def repeated_by(prefix: Prefix, length: int) -> set[Include]:
    """The includes that a source may meet again, after its first steps were precompiled."""
    skipped = (header for step in prefix.steps[:length] for header in step.skipped)
    return {*prefix.includes(length), *skipped}


def _macros_after(settings: Sequence[tuple[str, str, str]]) -> dict[str, str | None]:
    return {name: text if action == "define" else None for action, name, text in settings}


def _pragmas_are_closed(output: str) -> bool:
    open_ones = Counter[str]()
    for pragma in _PRAGMA.findall(output):
        if paired := _PAIRED.match(pragma):
            kind, action = filter(None, paired.groups())
            open_ones[kind] += {"push": 1, "pop": -1}.get(action, 0)
        elif not _PASSING.match(pragma):
            return False
    return not any(open_ones.values())
