"""How the tasks that can be replayed print. It keeps what they printed."""

import sys

transcript: list[tuple[bool, str]] = []
"""Each text, after whether it went to standard error."""


def show(*lines: str) -> None:
    """Print a result. With --json, standard output stands for standard error."""
    write("\n".join(lines) + "\n", is_error=sys.stdout is sys.stderr)


def say(text: str) -> None:
    """Print progress or a warning."""
    write(f"{text}\n", is_error=True)


def write(text: str, *, is_error: bool) -> None:
    transcript.append((is_error, text))
    stream = sys.stderr if is_error else sys.stdout
    stream.write(text)
    stream.flush()
