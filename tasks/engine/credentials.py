"""The secrets that a run was given, so that they can be taken out of whatever it shows.

A password may hold any character, so no pattern can find its end in a line of text. Each URL that
enters the program is therefore taken apart once, and its secrets are looked for as they are.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote, unquote, unquote_to_bytes

URL_VARIABLES = (
    *("NDKILN_MIRROR", "NDKILN_DEBIAN_MIRROR", "NDKILN_REMOTE_CACHE", "PIP_INDEX_URL"),
    *(f"{scheme}_proxy" for scheme in ("all", "http", "https")),
    *(f"{scheme}_PROXY" for scheme in ("ALL", "HTTP", "HTTPS")),
)
MASK = "***"
# A shorter secret is hidden only beside its name or user, since alone it could be any word.
SHORTEST_PASSWORD, SHORTEST_QUERY_VALUE = 5, 8
SCHEME = re.compile(r"(?:[A-Za-z][\w+.-]*://)?")
HOST = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+|\[[\w:.%]+\])(?::\d+)?")
# What requests, `Url.encoded`, pathlib and a careful user leave as it is.
UNQUOTED_CHARACTERS = ("!#$&'()*+,/:;=?@[]", "!$&'()*+,:;=@", "/", "")

_urls: set[str] = set()


@dataclass(frozen=True)
class Url:
    """Unlike urlsplit's, it allows for a missing scheme and for / ? # in a password."""

    scheme: str
    """With its `://`."""
    login: str
    rest: str
    """From the host on."""

    @classmethod
    def parse(cls, text: str) -> Url:
        scheme = SCHEME.findall(text)[0]
        rest = text.removeprefix(scheme)
        authority = re.split("[/?#]", rest)[0]
        if ":" not in authority and not scheme:  # A folder, or git's user@host/path.
            return cls(scheme, "", rest)
        is_plain = ":" not in authority or HOST.fullmatch(authority.rpartition("@")[2])
        is_scp = not scheme and "@" in authority.partition(":")[0] and rest.count("@") == 1
        login = "" if is_scp else (authority if is_plain else rest).rpartition("@")[0]
        return cls(scheme, login, rest.removeprefix(f"{login}@"))

    @property
    def query(self) -> str:
        return self.rest.partition("?")[2]

    @property
    def public(self) -> str:
        """Without its login and its query."""
        return self.scheme + self.rest.partition("?")[0]

    @property
    def user_and_password(self) -> tuple[bytes, bytes]:
        """As HTTP's basic authentication sends them."""
        user, _, password = os.fsencode(self.login).partition(b":")
        return unquote_to_bytes(user), unquote_to_bytes(password)

    @property
    def encoded(self) -> str:
        """With its login percent-encoded, as other programs need it."""
        login = quote(os.fsencode(self.login), safe="%!$&'()*+,:;=")
        return f"{self.scheme}{login}@{self.rest}" if login else self.scheme + self.rest


def remember_url(url: str) -> None:
    """From now on, hide this URL's login and query."""
    if "@" in url or "?" in url:
        _urls.add(url.strip())


def remember_urls_in(value: object) -> None:
    """The same for each text in a pins file's table, before anything can complain about it."""
    if isinstance(value, str):
        remember_url(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            remember_urls_in(item)


def redact(text: str) -> str:
    """`text` without the secrets of the remembered URLs and of the environment."""
    urls = [os.environ.get(name, "").strip() for name in URL_VARIABLES]
    urls += os.environ.get("PIP_EXTRA_INDEX_URL", "").split()
    token = os.environ.get("NDKILN_REMOTE_CACHE_TOKEN", "")
    for secret, replacement in _replacements(frozenset(_urls.union(urls)), token):
        text = text.replace(secret, replacement)
    return text


@lru_cache(maxsize=1)
def _replacements(urls: frozenset[str], token: str) -> list[tuple[str, str]]:
    """Each spelling of each secret, with the longest first."""
    secrets = [secret for url in urls for secret in _secrets(Url.parse(url))]
    secrets += [(word, MASK) for word in token.split() if len(word) >= SHORTEST_PASSWORD]
    found = {spelling: shown for secret, shown in secrets for spelling in _spellings(secret)}
    return sorted(found.items(), key=lambda pair: (-len(pair[0]), pair))


def _secrets(url: Url) -> Iterator[tuple[str, str]]:
    """Each text that gives a secret away, with what is shown instead."""
    user, colon, password = url.login.partition(":")
    if url.login and (colon or url.scheme.startswith("http")):  # ssh://git@host has no secret.
        yield f"{url.login}@", ""
        # A token can stand in the user's place. A program may quote a password up to a / or #.
        words = [password or user, *re.split(r"[\s/?#@:]", password)]
        yield from ((word, MASK) for word in words if len(word) >= SHORTEST_PASSWORD)
    if url.query:
        yield f"?{url.query}", f"?{MASK}"
        values = (field.split("=", 1)[-1] for field in re.split("[&#]", url.query))
        yield from ((value, MASK) for value in values if len(value) >= SHORTEST_QUERY_VALUE)


def _spellings(secret: str) -> set[str]:
    """As it was given, and as a URL, a shell command, JSON and Python would write it."""
    plain = {secret, unquote(secret, errors="surrogateescape")}
    spellings = set(plain)
    for text in plain:
        spellings |= {quote(os.fsencode(text), safe) for safe in UNQUOTED_CHARACTERS}
        spellings |= {text.replace("'", "'\"'\"'"), json.dumps(text)[1:-1], repr(text)[1:-1]}
    return spellings
