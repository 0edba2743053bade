"""The kinds of failure, each with its exit code."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from .credentials import redact


def without_credentials(text: str) -> str:
    """Take the known secrets out of a text that is shown or logged.

    A login also goes from any other URL, such as one that git or pip has from its own settings.
    """
    return re.sub(r"(?<=://)[^/\s]*@", "", redact(text))


class KilnError(Exception):
    """A failure whose message says what happened and what to do."""

    exit_code = 1

    def __str__(self) -> str:
        return without_credentials(super().__str__())


class Failed(KilnError):
    """A build or a check failed."""


class BadRequest(KilnError):
    """The request is wrong."""

    exit_code = 2


class Missing(KilnError):
    """A tool, a download or the network is missing."""

    exit_code = 3


class Interrupted(KilnError):
    """Ctrl-C or SIGTERM."""

    exit_code = 130

    def __init__(self) -> None:
        super().__init__("Interrupted. The next run continues where this one stopped.")


def unknown(what: str, value: str, valid: Iterable[str]) -> BadRequest:
    """The error for a value that is not among the valid ones."""
    by_lower_case = {choice.lower(): choice for choice in sorted(valid)}
    close = get_close_matches(value.lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""
    choices = ", ".join(by_lower_case.values()) or "none"
    return BadRequest(f"Unknown {what} {value!r}.{hint} Valid: {choices}.")
