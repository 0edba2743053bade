"""The `pins` tasks."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from invoke.collection import Collection

from ..engine.context import Context, Run
from ..engine.credentials import Url
from ..engine.errors import BadRequest, KilnError, Missing
from ..engine.step import Step
from ..recipes.flags import flag
from ..recipes.request import Pinned
from ..sources.pins import Pin
from ..sources.pins_file import CHECKOUT, NAME, SHIPPED
from .flags import task
from .summary import columns
lazy from ..sources.edit import set_pin
lazy from ..sources.releases import News, news
lazy from ..sources.repin import change_to


@dataclass(frozen=True)
class Profile:
    profile: str | None = flag(None, "The set of pins. Default: the default one.")

    @property
    def pinned(self) -> Pinned:
        return Pinned(self.profile)


@dataclass(frozen=True)
class Wanted:
    name: str = flag(None, "The source's name, such as acl.")
    version: str = flag(None, "A release, such as 24.04, or a whole commit id.")


def show(report: dict[str, Any], choice: Profile) -> None:
    """Show what a profile pins."""
    pinned = choice.pinned
    report["pins"] = rows = [
        {
            "name": pin.name,
            "version": pin.version,
            "digest": pin.commit or pin.sha256,
            "origin": Url.parse(pin.url or pin.git).public or pin.wheel or f"Debian's {pin.debian}",
        }
        for pin in map(pinned.pin, pinned.names)
    ]
    lines = [(row["name"], row["version"], row["digest"][:12], row["origin"]) for row in rows]
    print(columns([("Source", "Version", "Digest", "From"), *lines]))


def outdated(report: dict[str, Any], choice: Profile) -> None:
    """Ask upstream for later releases of what a profile pins."""
    pinned = choice.pinned
    errors: list[str] = []

    def ask(pin: Pin) -> dict[str, str]:
        try:
            found = news(context, pin)
        except KilnError as error:
            errors.append(str(error))
            found = News("unknown")
        return {"name": pin.name, "version": pin.version, **vars(found)}

    with _context(pinned, purpose="outdated") as context, ThreadPoolExecutor(8) as pool:
        try:
            report["pins"] = rows = list(pool.map(ask, map(pinned.pin, pinned.names)))
        finally:
            context.shared.runner.stop()
    print(columns([("Source", "Pinned", "State", "Newest"), *([*row.values()] for row in rows)]))
    if errors:
        raise Missing("\n".join(sorted(errors)))


def set_version(report: dict[str, Any], wanted: Wanted, choice: Profile) -> None:
    """Pin another version in a profile, with its commit or digest."""
    pinned, name = choice.pinned, wanted.name
    pins, file = pinned.pins, pinned.pins.file.resolve()
    if pins.file == SHIPPED and not CHECKOUT:
        raise BadRequest(
            "The installed pins cannot be changed. Set NDKILN_VERSIONS to your own file."
        )
    version = re.sub(r"^v(?=\d+\.)", "", given := wanted.version.strip())
    if given in pins.sources.get(name, {}):
        version = given
    if not re.fullmatch(NAME, version):
        raise BadRequest(
            f"{version!r} is no version: it may hold only letters, digits and . + ~ - _"
        )
    if version not in pins.sources.get(name, {}):
        pinned.pin(name)  # A new version is found where the present one comes from.
    profile = choice.profile or pins.default
    with _context(pinned, purpose=f"{name} {version}") as context:
        change = change_to(context, pins, profile=profile, name=name, version=version)
    set_pin(file, profile, name, change.version, change.new_table)
    report |= {"file": str(file), "profile": profile, "name": name, "version": change.version}
    report |= {"patches": change.patches, "patches_left": change.patches_left}
    report["confirmed"] = not change.doubt
    if change.doubt:
        print(f"Profile {profile} in {file} now names {name} {change.version}.")
        print(f"Its digest or commit could not be confirmed. {change.doubt}")
    else:
        print(f"Profile {profile} in {file} now pins {name} {change.version}.")
    if change.patches:
        print(f"Its patches: {', '.join(change.patches)}.")
    if change.patches_left:
        print(f"It does not have the former version's patches: {', '.join(change.patches_left)}.")


@contextmanager
def _context(pinned: Pinned, purpose: str) -> Iterator[Context]:
    """A folder and a log for asking upstream. Only runs with the same purpose take turns."""
    run, step = Run(pinned.home, jobs=1), Step("pins", None, {"purpose": purpose})
    run.store.use(step)
    with run.building(step):
        run.store.tidy(step)
        run.store.prepare(step)
        try:
            yield Context(run, step)
        finally:
            run.store.tidy(step)


namespace = Collection(
    "pins",
    task("show", show),
    task("outdated", outdated),
    task("set", set_version, positional=["name", "version"]),
)
