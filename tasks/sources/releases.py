"""Asks upstream about the releases of a pinned source."""

import re
from dataclasses import dataclass

from ..engine.context import CommandFailed, Context
from ..engine.credentials import Url
from ..engine.errors import BadRequest, Failed, Missing, unknown
from ..engine.files import file_digest
from . import debian, git
from .download import receive
from .pins import Pin
from .wheel import fetch_wheel

_GITHUB = re.compile(
    r"(https://github\.com/[^/]+/[^/]+)/(?:archive/refs/tags/(.+)\.tar\.gz|releases/download/([^/]+)/.*)"
)
_RELEASE = r"\d+(?:\.\d+)+"


@dataclass(frozen=True)
class News:
    state: str
    newest: str = ""


def news(context: Context, pin: Pin) -> News:
    if pin.debian:
        found = debian.tarballs(context, pin)
        if pin.sha256 not in found.values():
            return News("gone", next(reversed(found), ""))
        newest, sha256 = list(found.items())[-1]
        return News("current") if sha256 == pin.sha256 else News("outdated", newest)
    hosted = _GITHUB.fullmatch(pin.url)
    if not pin.git and not hosted:
        return News("not checked")
    references = _references(context, hosted[1] if hosted else pin.git)
    if not re.fullmatch(_RELEASE, pin.version):
        head = references.get("HEAD", "")
        return News("current") if head == pin.commit else News("behind its branch", head[:7])
    tag = (hosted[2] or hosted[3]) if hosted else pin.tag
    if pin.tag and references.get(tag, pin.commit) != pin.commit:
        return News("its tag has moved", references[tag][:7])
    pattern = re.compile(rf"{re.escape(_prefix(tag, pin))}({_RELEASE})")
    versions = (found[1] for found in map(pattern.fullmatch, references) if found)
    newest = max([pin.version, *versions], key=lambda text: [*map(int, text.split("."))])
    return News("current") if newest == pin.version else News("outdated", newest)


def resolve(context: Context, like: Pin, version: str) -> dict[str, str]:
    """The table of another version, from where the present one comes."""
    if like.git and re.fullmatch("[0-9a-f]{40}", version):
        git.fetch_commit(context, like.git, Pin("", "", commit=version), context.work / version)
        return {"git": like.git, "commit": version}
    if like.git:
        references = _references(context, like.git)
        if (tag := _prefix(like.tag, like) + version) not in references:
            raise unknown(f"tag of {like.git}:", tag, list(references)[-30:])
        return {"git": like.git, "tag": tag, "commit": references[tag]}
    if like.debian:
        if version not in (found := debian.tarballs(context, like)):
            raise unknown(f"version of Debian's {like.debian}:", version, found)
        return {"debian": like.debian, "sha256": found[version]}
    url = _url_of(like, version)
    return {"url": url, "sha256": _digest_at(context, url)}


def cannot_resolve(like: Pin, version: str) -> BadRequest:
    return BadRequest(
        f"Cannot tell from {like} where {version} is. "
        f'Add [sources.{like.name}."{version}"] to the pins file.'
    )


def confirm(context: Context, pin: Pin) -> None:
    """Raise Failed if upstream has another digest or commit, and Missing if it does not say.

    No download or mirror is asked: they go by digest, so they have whatever a wrong one names.
    """
    if pin.wheel:
        fetch_wheel(context, pin, context.work / "wheel")
        return
    if pin.git and not pin.tag:
        git.fetch_commit(context, pin.git, pin, context.work / pin.commit)
        return
    if pin.git:
        found = _references(context, pin.git).get(pin.tag)
    elif pin.debian:
        tarballs = debian.tarballs(context, pin)
        found = pin.sha256 if pin.sha256 in tarballs.values() else tarballs.get(pin.version)
    else:
        found = _digest_at(context, pin.url)
    if not found:
        raise Missing(f"Upstream does not have {pin}.")
    if found != (pinned := pin.commit or pin.sha256):
        raise Failed(
            f"Upstream's {pin} is {found}, but its pin has {pinned}. Nothing was changed. "
            f'Find out which is right, then correct or remove [sources.{pin.name}."{pin.version}"].'
        )


def _url_of(like: Pin, version: str) -> str:
    """Put the version into the path, or else into the query. A host or login may hold it too."""
    url = Url.parse(like.url)
    place = url.rest[len(re.split("[/?]", url.rest)[0]) :]
    path, mark, query = place.partition("?")
    if like.name == "ndk" or like.version not in place:
        raise cannot_resolve(like, version)
    if like.version in path:
        path = path.replace(like.version, version)
    else:
        query = query.replace(like.version, version)
    return like.url.removesuffix(place) + path + mark + query


def _digest_at(context: Context, url: str) -> str:
    file = context.work / "archive"
    file.unlink(missing_ok=True)  # It would be resumed.
    receive(context, url, file)
    return file_digest(file)


def _prefix(tag: str, pin: Pin) -> str:
    return tag.removesuffix(pin.version) if tag.endswith(pin.version) else "v"


def _references(context: Context, url: str) -> dict[str, str]:
    """HEAD and each tag, with its commit."""
    remote = git.remote_argument(url)
    try:
        arguments = ("ls-remote", "--sort=version:refname", "--", remote, "HEAD", "refs/tags/*")
        lines = git.git(context, context.work, *arguments, network=True).stdout.splitlines()
    except CommandFailed as error:
        raise Missing(f"Cannot reach {url}: {error.result.first_error}") from error
    pairs = (line.decode(errors="replace").split("\t") for line in lines)
    # An annotated tag is listed twice: as itself, and then as its commit.
    return {name.removeprefix("refs/tags/").removesuffix("^{}"): commit for commit, name in pairs}
