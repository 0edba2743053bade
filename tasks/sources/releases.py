"""Asks upstream about the releases of a pinned source."""

import re
from dataclasses import dataclass

from ..engine.context import CommandFailed, Context
from ..engine.errors import BadRequest, Missing, unknown
from ..engine.files import file_digest
from . import debian, git
from .download import receive
from .pins import Pin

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
    if like.name == "ndk" or like.version not in like.url:
        raise BadRequest(
            f"Cannot tell from {like} where {version} is. "
            f'Add [sources.{like.name}."{version}"] to the pins file.'
        )
    receive(context, url := like.url.replace(like.version, version), file := context.work / "new")
    return {"url": url, "sha256": file_digest(file)}


def _prefix(tag: str, pin: Pin) -> str:
    return tag.removesuffix(pin.version) if tag.endswith(pin.version) else "v"


def _references(context: Context, url: str) -> dict[str, str]:
    """HEAD and each tag, with its commit."""
    try:
        arguments = ("ls-remote", "--sort=version:refname", "--", url, "HEAD", "refs/tags/*")
        lines = git.git(context, context.work, *arguments, network=True).stdout.splitlines()
    except CommandFailed as error:
        raise Missing(f"Cannot reach {url}: {error.result.first_error}") from error
    pairs = (line.decode(errors="replace").split("\t") for line in lines)
    # An annotated tag is listed twice: as itself, and then as its commit.
    return {name.removeprefix("refs/tags/").removesuffix("^{}"): commit for commit, name in pairs}
