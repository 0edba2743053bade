"""The place of a shared store: a folder, or a server that takes GET and PUT."""

import ipaddress
import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote_to_bytes, urlsplit

lazy import requests
lazy from requests import PreparedRequest, Response
lazy from requests.auth import HTTPBasicAuth

from .certificates import authorities
from .credentials import Url, remember_url
from .errors import BadRequest
from .files import replacing, user_path

TIMEOUT_SECONDS = (5, 60)
CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class Folder:
    root: Path

    def __str__(self) -> str:
        return str(self.root)

    def get(self, name: str, target: IO[bytes], limit: int) -> bool:
        """Whether it is there. More than the limit is never read. Trouble is an OSError."""
        try:
            with (self.root / name).open("rb") as file:
                while chunk := file.read(min(CHUNK_BYTES, limit - target.tell())):
                    target.write(chunk)
        except FileNotFoundError:
            return False
        return True

    def put(self, name: str, source: IO[bytes]) -> None:
        with replacing(self.root / name) as draft, draft.open("wb") as file:
            shutil.copyfileobj(source, file, CHUNK_BYTES)


@dataclass(frozen=True)
class Server:
    url: str
    token: str = field(repr=False)

    def __str__(self) -> str:
        return self.url

    def get(self, name: str, target: IO[bytes], limit: int) -> bool:
        with self._ask("GET", name, stream=True) as response:
            if response.status_code == 404:
                return False
            _require_success(response)
            for chunk in response.iter_content(CHUNK_BYTES):
                if target.write(chunk[: limit - target.tell()]) < len(chunk):
                    break
        return True

    def put(self, name: str, source: IO[bytes]) -> None:
        _require_success(self._ask("PUT", name, data=source, allow_redirects=False))

    def _ask(self, method: str, name: str, **more: Any) -> Response:

        def with_token(request: PreparedRequest) -> PreparedRequest:
            request.headers.update({"Authorization": f"Bearer {self.token}"} if self.token else {})
            return request

        class Session(requests.Session):
            def rebuild_auth(self, prepared_request: Any, response: Any) -> None:
                """After a redirect, requests would send a password from .netrc, also over http."""
                if self.should_strip_auth(response.request.url, prepared_request.url):  # type: ignore[no-untyped-call]
                    prepared_request.headers.pop("Authorization", None)

        session, parts = Session(), urlsplit(self.url)
        # A proxy would carry a token for loopback off this machine, in the clear.
        session.trust_env = not _is_loopback(self.url) or parts.scheme == "https"
        login = Url.parse(self.url).user_and_password
        session.auth = HTTPBasicAuth(*login) if parts.password and not self.token else with_token
        return session.request(
            method, f"{self.url}/{name}", timeout=TIMEOUT_SECONDS, verify=authorities(), **more
        )


Remote = Folder | Server


def open_remote(location: str, token: str = "") -> Remote:
    location, token = location.strip(), token.strip()
    remember_url(location)
    if not (url := Url.parse(location)).scheme:
        folder = user_path(location).absolute()
        if (url.login or url.query) and not folder.is_dir():
            raise BadRequest(f"The shared store {url.public} lacks its scheme, such as https://.")
        return Folder(folder)
    try:
        parts = urlsplit(location)
    except ValueError as error:
        raise BadRequest(f"The shared store {location} is no URL: {error}.") from error
    if "@" in location.replace(parts.netloc, "") and parts.scheme != "file":
        raise BadRequest("In the shared store's password, write / as %2F, ? as %3F and # as %23.")
    if parts.scheme == "file":
        return Folder(path_of_url(location))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query:
        raise BadRequest("A shared store is a folder, or an http or https URL without a query.")
    if (token or parts.password) and parts.scheme == "http" and not _is_loopback(location):
        raise BadRequest(
            f"A token or password goes only over https or loopback, not to {location}."
        )
    if not re.fullmatch(r"[!-~]*", token):
        raise BadRequest("The shared store's token has a space or a character that HTTP forbids.")
    return Server(parts.geturl().rstrip("/"), token)


def path_of_url(url: str) -> Path:
    """The path that a file URL names, also if it is not UTF-8."""
    return Path(os.fsdecode(unquote_to_bytes(os.fsencode(urlsplit(url).path))))


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _require_success(response: Response) -> None:
    if not 200 <= response.status_code < 300:
        raise OSError(f"HTTP status {response.status_code}")
