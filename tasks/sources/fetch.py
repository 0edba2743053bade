"""Gets what a pin names: from the downloads folder, the mirror, or upstream, in that order."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from ..engine.context import CommandFailed, Context
from ..engine.errors import Failed, KilnError, Missing
from ..engine.files import file_digest, remove, user_path
from ..engine.locks import locked_folder
from . import debian, git, wheel
from .download import download
from .mirror import put_in_mirror
from .pins import Pin
from .unpack import unpack


def mirror_url() -> str | None:
    mirror = os.environ.get("NDKILN_MIRROR", "").strip().rstrip("/")
    if mirror and "://" not in mirror:
        return user_path(mirror).absolute().as_uri()
    return mirror or None


def obtain(context: Context, pin: Pin) -> Path:
    """The pin's archive or repository, verified."""
    target = context.shared.home.downloads / pin.address
    context.shared.store.claim(target)
    with context.shared.lock(f"the download {pin.address}"):
        if is_whole(context, pin, target):
            return target
        remove(target)
        errors: list[KilnError] = []
        for way in _ways(context, pin, target):
            try:
                way()
            except (Missing, Failed) as error:
                errors.append(error)
            else:
                return target
    causes = [str(error) for error in errors]
    if context.shared.offline:
        causes.append(f"--offline forbids fetching it. A mirror would have it at {pin.address}.")
    elif not errors or isinstance(errors[-1], Missing):
        causes.append("Check the network, or set NDKILN_MIRROR to what `fetch.all --to` wrote.")
    kind = Failed if any(isinstance(error, Failed) for error in errors) else Missing
    raise kind("\n".join([f"Cannot get {pin}.", *causes]))


def _ways(context: Context, pin: Pin, target: Path) -> list[Callable[[], None]]:
    mirror = mirror_url()
    urls = [url for url in (mirror and f"{mirror}/{pin.address}", pin.url, pin.git) if url]
    if context.shared.offline:
        urls = [url for url in urls if url.startswith(("file:", "/"))]
    if pin.git:
        return [partial(git.fetch_commit, context, url, pin, target) for url in urls]
    ways: list[Callable[[], None]]
    ways = [partial(download, context, url, target, pin.sha256) for url in urls]
    if pin.debian and not context.shared.offline:
        ways.append(partial(debian.fetch_tarball, context, pin, target))
    if pin.wheel and not context.shared.offline:
        ways.append(partial(wheel.fetch_wheel, context, pin, target))
    return ways


def is_whole(context: Context, pin: Pin, path: Path) -> bool:
    if not pin.git:
        return path.is_file() and file_digest(path) == pin.sha256
    if not path.is_dir():
        return False
    try:
        git.git(context, path, "--git-dir=.", "fsck", "--no-dangling", pin.commit)
    except CommandFailed:
        return False
    return True


def fetch_tree(context: Context, pin: Pin, patches: Mapping[Path, bytes]) -> None:
    """Put the pin's files, patched, into the step's result."""
    fetched = obtain(context, pin)
    if pin.git:
        git.check_out(context, fetched, pin.commit, context.out)
    else:
        scratch = context.work / "unpacked"
        remove(scratch)
        top = unpack(
            fetched, scratch, partial(context.progress, "unpacking", unit="B"), context.shared.jobs
        )
        top.replace(context.out)
    if pin.wheel:
        wheel.surface_licences(context.out)
    for patch in pin.patches:
        (copy := context.work / "patch").write_bytes(patches[patch])
        try:
            git.git(context, context.out, "apply", "--ignore-whitespace", "--", str(copy))
        except CommandFailed as error:
            raise Failed(f"The patch {patch} does not apply to {pin}: {error}") from error


def copy_to_mirror(context: Context, pin: Pin, mirror: Path) -> None:
    target = mirror / pin.address
    if not is_whole(context, pin, target) and (fetched := obtain(context, pin)) != target:
        with locked_folder(target.parent):
            if not is_whole(context, pin, target):  # Another home may have just written it.
                put_in_mirror(pin, fetched, target)
