"""The `cache` tasks."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from invoke.collection import Collection

from ..engine import upkeep
from ..engine.errors import BadRequest, Failed
from ..engine.home import Home
from ..engine.locks import claim
from ..recipes.flags import flag
from .flags import task
from .summary import columns, size_text

PREFIXES = ("", "k", "m", "g", "t")


@dataclass(frozen=True)
class Limit:
    max_size: str | None = flag(None, "What may stay, such as 20GB, 1.5GiB or 0.")
    dry_run: bool = flag(False, "Only say what would be removed.")

    @property
    def bytes(self) -> float:
        text = (self.max_size or "").strip().lower()
        found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *(?:([kmgt])(i?))?b?", text)
        if not found or (text == found[1] and float(text)):  # A forgotten GB would remove it all.
            raise BadRequest(f"--max-size takes a size such as 20GB, not {self.max_size or ''!r}.")
        return float(found[1]) * (1024.0 if found[3] else 1000.0) ** PREFIXES.index(found[2] or "")


def list_items(report: dict[str, Any]) -> None:
    """Show what the home holds, with the least recently used first."""
    home = Home.from_environment()
    _show(report, "items", found := upkeep.items(home))
    print(f"{size_text(sum(item.size for item in found))} in {home.root}")


def prune(report: dict[str, Any], limit: Limit) -> None:
    """Remove the least recently used, down to a size. What a running build uses stays."""
    most, home = limit.bytes, Home.from_environment()
    found = upkeep.items(home)
    size, removed = sum(item.size for item in found), []
    for item in found:
        if (size > most or not most) and (limit.dry_run or upkeep.discard(home, item)):
            size -= item.size
            removed.append(item)
    _show(report, "removed", removed)
    report["size"] = size
    freed = size_text(sum(item.size for item in removed))
    print(f"{'Would remove' if limit.dry_run else 'Removed'} {freed}, leaving {size_text(size)}.")
    if size > most:
        print("Running builds use the rest.")


def check(report: dict[str, Any]) -> None:
    """Read all results and archives against their digests, and remove what is damaged."""
    home = Home.from_environment()

    def damage(item: upkeep.Item) -> str | None:
        claim(home, item.path)
        return upkeep.damage(item) if item.path.exists() else None

    found = [item for item in upkeep.items(home) if item.kind in ("result", "archive")]
    with ThreadPoolExecutor() as pool:
        faults = zip(found, pool.map(damage, found), strict=True)
        damaged = {item: fault for item, fault in faults if fault}
    report["checked"] = len(found)
    report["damaged"] = [{"path": str(i.path), "fault": fault} for i, fault in damaged.items()]
    lines = [
        f"{item.path}: {fault}. "
        + ("It was removed." if upkeep.discard(home, item) else "A running build uses it.")
        for item, fault in damaged.items()
    ]
    if lines:
        raise Failed("\n  ".join(["The next build gets these again:", *lines]))
    print(f"All {len(found)} results and archives are whole.")


def _show(report: dict[str, Any], name: str, found: Sequence[upkeep.Item]) -> None:
    report[name] = [vars(item) | {"path": str(item.path)} for item in found]
    rows = [
        (time.strftime("%F %R", time.localtime(i.used)), size_text(i.size), i.kind, i.path.name)
        for i in found
    ]
    if rows:
        print(columns([("Last used", "Size", "Kind", "Name"), *rows]))


namespace = Collection(
    "cache", task("list", list_items), task("prune", prune), task("check", check)
)
