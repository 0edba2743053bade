"""Lets a run go on when the reader of its output, such as `head`, has left."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


def tolerate_broken_pipes() -> None:
    """From now on, what nobody reads is printed nowhere. That includes Invoke's own output."""
    for name in ("stdout", "stderr"):
        setattr(sys, name, _Tolerant(getattr(sys, name)))


class _Tolerant:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with self._unless_unread():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._unless_unread():
            self._stream.flush()

    @contextmanager
    def _unless_unread(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
