"""Brings one file by URL into place, if it has the expected digest."""

import shutil
from pathlib import Path

import requests
import urllib3
from requests.auth import HTTPBasicAuth

from ..engine.certificates import authorities
from ..engine.context import Context
from ..engine.credentials import Url, remember_url
from ..engine.errors import Failed, Missing
from ..engine.files import file_digest
from ..engine.remote import path_of_url

ATTEMPTS = 5
FIRST_PAUSE_SECONDS = 0.25
TIMEOUT_SECONDS = (10, 30)
CHUNK_BYTES = 2**18
RETRIED_STATUSES = (408, 429)


def accept(file: Path, target: Path, sha256: str, origin: str) -> None:
    """Rename `file` to `target` if it has the digest, and delete it if not."""
    if (found := file_digest(file)) != sha256:
        file.unlink()
        raise Failed(
            f"{origin} has sha256 {found}, but the pin expects {sha256}. "
            "It was not used. Check the pin, the mirror and any proxy."
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    file.replace(target)


def download(context: Context, url: str, target: Path, sha256: str) -> None:
    """What arrives is kept as TARGET.part, so that a later attempt or run resumes it."""
    part = target.with_suffix(".part")
    if receive(context, url, part) and file_digest(part) != sha256:
        part.unlink()  # The start came from an earlier attempt, and may be what is wrong.
        receive(context, url, part)
    accept(part, target, sha256, url)


def receive(context: Context, url: str, part: Path) -> bool:
    """Return whether the file was resumed."""
    part.parent.mkdir(parents=True, exist_ok=True)
    remember_url(url)
    context.log(f"Downloading {url}")
    if not url.startswith("file:"):
        return _with_retries(context, url, part)
    if not (path := path_of_url(url)).is_file():
        raise Missing(f"{path} does not exist.")
    shutil.copyfile(path, part)
    return False


def _with_retries(context: Context, url: str, part: Path) -> bool:
    """Attempts that bring new data are not counted."""
    failures = most = 0
    while True:
        size = _size(part)
        try:
            _attempt(context, url, part, size)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            status = error.response.status_code if isinstance(error, requests.HTTPError) else 0
            cause = f"HTTP status {status}" if status else _root_cause(error)
            context.log(f"{url}: {cause}")
            failures = 1 if _size(part) > most else failures + 1
            most = max(most, _size(part))
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                raise Missing(
                    f"Cannot download {url}: {cause}. If a proxy signs it, "
                    "name a file of your certificate authorities in SSL_CERT_FILE."
                ) from error
            if failures == ATTEMPTS or (400 <= status < 500 and status not in RETRIED_STATUSES):
                raise Missing(f"Cannot download {url}: {cause}.") from error
            context.shared.runner.stopped.wait(FIRST_PAUSE_SECONDS * 2 ** (failures - 1))
        else:
            return size > 0


def _attempt(context: Context, url: str, part: Path, offset: int) -> None:
    context.progress("downloading", offset, unit="B")
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    parts = Url.parse(url)
    with requests.get(
        parts.scheme + parts.rest,
        auth=HTTPBasicAuth(*parts.user_and_password) if parts.login else None,
        headers=headers,
        stream=True,
        timeout=TIMEOUT_SECONDS,
        verify=authorities(),
    ) as response:
        if offset and response.status_code == requests.codes.range_not_satisfiable:
            return  # Nothing is left to send. The digest decides whether the file is whole.
        response.raise_for_status()
        done = offset if response.status_code == requests.codes.partial_content else 0
        length = response.headers.get("Content-Length", "")
        total = done + int(length) if length.isdigit() else 0
        with part.open("ab" if done else "wb") as file:
            # Some servers call a .tar.gz gzip-encoded, and its digest is that of the bytes as sent.
            for chunk in response.raw.stream(CHUNK_BYTES, decode_content=False):
                done += file.write(chunk)
                context.progress("downloading", done, total, "B")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _root_cause(error: BaseException) -> str:
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return str(error)
