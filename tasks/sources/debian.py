"""Upstream tarballs from Debian's source packages, through an apt of our own."""

import os
import platform
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from ..engine.context import CommandFailed, Context
from ..engine.credentials import Url, remember_url
from ..engine.errors import Missing
from ..engine.step import Command
from .download import accept
from .pins import Pin

SUITES = ("bookworm", "trixie", "sid")
HOOKS = ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def fetch_tarball(context: Context, pin: Pin, target: Path) -> None:
    # A version moves from one suite to the next over the years.
    for suite in dict.fromkeys(filter(None, (pin.suite, *SUITES))):
        with _index(context, suite, pin) as (apt, releases):
            for release in (release for release in releases if pin.sha256 in release.files):
                context.progress("downloading")
                package = f"{pin.debian}={release.version}"
                apt("apt-get", "source", "--only-source", "--tar-only", "--download-only", package)
                name = release.files[pin.sha256]
                accept(context.work / name, target, pin.sha256, f"Debian's {name}")
                return
    raise Missing(
        f"Debian no longer has {pin.debian} {pin.version} (sha256 {pin.sha256}) in "
        f"{', '.join(SUITES)}. Set NDKILN_MIRROR to a mirror that has it, or pin another version."
    )


def tarballs(context: Context, pin: Pin) -> dict[str, str]:
    """The digest of each upstream version, from the oldest suite to the newest."""
    found = {}
    for suite in SUITES:
        with _index(context, suite, pin) as (_, releases):
            for sha256, name in (file for release in releases for file in release.files.items()):
                if version := re.fullmatch(r"[^_]+_(.+)\.orig\.tar\.\w+", name):
                    found[version[1]] = sha256
    return found


@dataclass(frozen=True)
class _Release:
    version: str
    files: dict[str, str]
    """By digest."""


@contextmanager
def _index(
    context: Context, suite: str, pin: Pin
) -> Iterator[tuple[Callable[..., str], list[_Release]]]:
    if not shutil.which("apt-get") or not KEYRING.exists():
        raise Missing(
            "Debian's sources need apt-get and the package debian-archive-keyring. Elsewhere, "
            "set NDKILN_MIRROR to a folder that `fetch.all --to` wrote on a Debian machine."
        )
    context.progress(f"reading Debian {suite}")
    try:
        with context.shared.lock(f"the index of Debian {suite}"):
            apt = private_apt(context, "deb-src", suite)
            if suite not in context.shared.refreshed:
                apt("apt-get", "update", "--error-on=any")
                context.shared.refreshed.add(suite)
            records = apt("apt-cache", "showsrc", "--only-source", pin.debian).split("\n\n")
            releases = [
                _Release(version, dict(re.findall(r"(?m)^ ([0-9a-f]{64}) \d+ (\S+)$", record)))
                for record in records
                for version in re.findall(r"(?m)^Version: (\S+)$", record)
            ]
            yield apt, releases
    except CommandFailed as error:
        raise Missing(f"Debian's mirror did not deliver {pin.debian}: {error}") from error


def private_apt(
    context: Context, kind: str, *suites: str, architecture: str = ""
) -> Callable[..., str]:
    """Runs apt's programs so that the system's lists stay untouched, with its proxy settings."""
    root = context.shared.home.state / "apt" / "+".join(filter(None, (*suites, architecture)))
    for folder in ("lists/partial", "cache/archives/partial", "empty"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    remember_url(mirror := _mirror(context))
    archive = f"{kind} [signed-by={KEYRING}] {Url.parse(mirror).encoded}"
    sources = os.fsencode("".join(f"{archive} {suite} main\n" for suite in suites))
    (root / "sources.list").unlink(missing_ok=True)  # Release 0.1.0 kept the mirror's URL here.
    # A file, not options: only a file can clear the system's hooks.
    (root / "apt.conf").write_text("".join(f"#clear APT::Update::{hook};\n" for hook in HOOKS))
    settings = {
        "Dir::Etc::sourceparts": root / "empty",
        "Dir::State::lists": root / "lists",
        "Dir::Cache": root / "cache",
        "Acquire::Retries": 3,
    }
    if architecture:
        settings |= dict.fromkeys(("APT::Architecture", "APT::Architectures"), architecture)
    options = ["-q", "-c", str(root / "apt.conf"), *(f"-o{k}={v}" for k, v in settings.items())]

    def apt(program: str, *arguments: str) -> str:
        # The mirror's URL may hold a password, so this file is private and does not stay.
        with NamedTemporaryFile(suffix=".list", buffering=0) as file:
            file.write(sources)
            os.utime(file.name, (0, 0))  # apt would rebuild a cache that is older than the list.
            command = Command(
                (program, *options, f"-oDir::Etc::sourcelist={file.name}", *arguments)
            )
            return context.run(command, network=True).stdout.decode(errors="replace")

    return apt


def _mirror(context: Context) -> str:
    """The mirror that this machine takes Debian's main archive from."""
    if chosen := os.environ.get("NDKILN_DEBIAN_MIRROR"):
        return chosen.strip()
    system = platform.freedesktop_os_release()
    if system["ID"] == "debian":
        listing = ("--no-release-info", "--format", "$(RELEASE) $(COMPONENT) $(REPO_URI)")
        targets = context.run(Command(("apt-get", "indextargets", *listing)), quiet=True).text
        releases = (system.get("VERSION_CODENAME"), "stable", "testing", "unstable", "sid")
        for release, *rest in map(str.split, targets.splitlines()):
            if release in releases and rest[:1] == ["main"]:
                return rest[1]
    raise Missing("This machine's apt has no Debian mirror. Set NDKILN_DEBIAN_MIRROR to one's URL.")
