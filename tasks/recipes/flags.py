"""Declaring flags, and reading their values."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ..engine.errors import BadRequest


def flag(default: object, text: str) -> Any:
    """A dataclass field that is also a flag. With a tuple as its default it can be repeated."""
    return field(default=default, metadata={"help": text})


def given_flags(*groups: Any) -> dict[str, Any]:
    """Those that do not have their default."""
    values = ((field, getattr(group, field.name)) for group in groups for field in fields(group))
    return {f.name: value for f, value in values if value not in (f.default, [])}


def refuse(conflicts: Mapping[str, bool]) -> None:
    """Raise with every message whose condition holds."""
    if found := [message for message, applies in conflicts.items() if applies]:
        raise BadRequest("\n".join(found))


def split_commas(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word for value in values for word in re.findall(r"[^,\s]+", value)))


def split_phrases(values: Iterable[str]) -> list[str]:
    """Like split_commas, for items that may hold spaces."""
    return list(filter(None, (part.strip() for value in values for part in value.split(","))))


def key_values(values: Iterable[str], flag_name: str, form: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in values:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals or not re.fullmatch(r"\w[\w.+-]*", key):
            raise BadRequest(f"{flag_name} takes {form}, not {text!r}.")
        if found.setdefault(key, value) != value:
            raise BadRequest(f"{flag_name} gives {key} twice: {found[key]!r} and {value!r}.")
    return found


def whole_number(text: str, flag_name: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,3}", text.strip()):
        raise BadRequest(f"{flag_name} takes a whole number from 1 to 9999, not {text!r}.")
    return int(text)


@dataclass(frozen=True)
class NoOptions:
    """For a recipe that has only the shared flags."""


def api_level(text: str | None) -> int | None:
    return None if text is None else whole_number(text.removeprefix("android-"), "--api")
