"""One commit of a git repository, kept as a shallow bare repository."""

import os
from pathlib import Path

from ..engine.certificates import chosen_authorities
from ..engine.context import CommandFailed, Context
from ..engine.credentials import Url, remember_url
from ..engine.errors import Failed, Missing
from ..engine.files import remove, replacing
from ..engine.process import Result
from ..engine.step import Command
from .pins import Pin

BRANCH = "refs/heads/pinned"
# The user's own configuration may name proxies and credentials, but must not change the files.
SETTINGS = {
    "core.autocrlf": "false",
    "core.eol": "lf",
    "core.symlinks": "true",
    "core.attributesFile": "/dev/null",
    "core.hooksPath": "/dev/null",
    "safe.bareRepository": "all",
    "maintenance.auto": "false",  # It would go on in the background, while the folder is moved.
    "gc.auto": "0",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
}
# Git 3 has other defaults, which cannot hold these commits or be read by an older git.
FORMATS = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}
WRITERS = {"read-tree", "apply"}
"""They get no configuration of the user's, whose filters would change the files."""


def git(context: Context, folder: Path, *arguments: str, network: bool = False) -> Result:
    settings = dict(SETTINGS)
    if authorities := chosen_authorities():
        settings["http.sslCAPath" if Path(authorities).is_dir() else "http.sslCAInfo"] = authorities
    options = [word for name, value in settings.items() for word in ("-c", f"{name}={value}")]
    env = {"GIT_TERMINAL_PROMPT": "0", "GIT_CEILING_DIRECTORIES": str(folder.parent), **FORMATS}
    if WRITERS & set(arguments):
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return context.run(Command(("git", *options, *arguments), str(folder), env), network=network)


def remote_argument(url: str) -> str:
    """The URL as git takes it. Its secrets are hidden from now on."""
    remember_url(url)
    return Url.parse(url).encoded if url.startswith(("http://", "https://")) else url


def fetch_commit(context: Context, url: str, pin: Pin, target: Path) -> None:
    context.progress("fetching the commit")
    with replacing(target, locked=True) as draft:
        draft.mkdir()
        git(context, draft, "init", "--quiet", "--bare", "--template=")
        _fetch(context, draft, url, pin)
        try:
            git(context, draft, "update-ref", BRANCH, f"{pin.commit}^{{commit}}")
        except CommandFailed as error:
            raise Failed(
                f"{url} does not have the pinned commit {pin.commit}, and "
                f"its tag {pin.tag} names another. Check the pin."
            ) from error
        git(context, draft, "symbolic-ref", "HEAD", BRANCH)
        git(context, draft, "update-server-info")  # So that any web server can serve a mirror.
        remove(draft / "FETCH_HEAD")  # It holds the URL, which may hold a password.


def _fetch(context: Context, repository: Path, url: str, pin: Pin) -> None:
    """Ask for the commit itself, then in the ways that simpler servers understand."""
    # A plain web server cannot cut the history, so say beforehand where it ends.
    (repository / "shallow").write_text(pin.commit + "\n")
    ways = [("--depth=1", pin.commit), ("--update-shallow", BRANCH)]
    if pin.tag:
        ways.append(("--depth=1", f"refs/tags/{pin.tag}"))
    errors, remote = [], remote_argument(url)
    for option, name in ways:
        try:
            git(context, repository, "fetch", "--no-tags", option, "--", remote, name, network=True)
        except CommandFailed as error:
            errors.append(error.result.first_error)
        else:
            return
    raise Missing(f"Cannot fetch commit {pin.commit} from {url}: {errors[0]}")


def check_out(context: Context, repository: Path, commit: str, folder: Path) -> None:
    """Write the commit's files to `folder`. The repository is only read."""
    index = context.work / "index"
    remove(index)
    git(context, context.work, "init", "--quiet", "--bare", "--template=", str(index))
    (index / "objects/info/alternates").write_bytes(bytes(repository / "objects") + b"\n")
    git(context, index, f"--work-tree={folder}", "read-tree", "--reset", "-u", commit)
