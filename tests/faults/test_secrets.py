"""No secret in a URL or a variable reaches the screen, the home or a result."""

import os
import shlex
import shutil
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from tasks.engine.context import CommandFailed
from tasks.engine.credentials import Url, remember_url
from tasks.engine.errors import without_credentials
from tasks.engine.files import walk
from tasks.sources.debian import KEYRING, private_apt

# Each part of a secret has this in it, so that half of one is found too.
WORD = "Zq7x"
PASSWORDS = [f"a{WORD}{mark}b{WORD}" for mark in (" ", "/", "#", "?", "@", "'", "%2F", "€", "@x/")]


def files_with_a_secret(*folders):
    paths = (Path(entry) for folder in folders if folder.exists() for _, entry in walk(folder))
    return [path for path in paths if path.is_file() and WORD.encode() in path.read_bytes()]


def edit_pins(old, new):
    path = Path(os.environ["NDKILN_VERSIONS"])
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("password", [*PASSWORDS, f"12/{WORD}"])
@pytest.mark.parametrize("scheme", ["https://", ""])
def test_a_password_goes_in_each_spelling(monkeypatch, scheme, password):
    url = f"{scheme}me:{password}@example.invalid/m"
    monkeypatch.setenv("NDKILN_MIRROR", url)
    assert without_credentials(f"see {url}/x") == f"see {scheme}example.invalid/m/x"
    for spelling in (quote(url), shlex.quote(url), ascii(url), Url.parse(url).encoded, password):
        assert WORD not in without_credentials(spelling)


@pytest.mark.parametrize(
    "url",
    [
        "git@example.invalid:owner/name.git",
        "https://example.invalid:8443/@scope/name@1.0.tgz",
        "https://example.invalid/name@1.0.tgz",
        "/media/a:b@c",
    ],
)
def test_a_url_without_a_secret_is_shown_whole(url):
    remember_url(url)
    assert without_credentials(url) == Url.parse(url).public == url


def test_a_short_value_is_hidden_only_in_its_query():
    remember_url(url := "https://example.invalid/a?raw=true&t=ab1")
    assert without_credentials(f"{url} is true") == "https://example.invalid/a?*** is true"


@pytest.mark.parametrize("variable", ["NDKILN_REMOTE_CACHE_TOKEN", "https_proxy", "PIP_INDEX_URL"])
def test_the_secrets_of_other_variables_are_known(monkeypatch, variable):
    monkeypatch.setenv(variable, value := f"me:a{WORD}@example.invalid")
    assert WORD not in without_credentials(f"it said {value}")


def test_a_pins_token_is_sent_and_reaches_nothing_else(invoke, upstream, home):
    query = f"?ref=main&private_token=glpat-{WORD}%2B"
    edit_pins('acl.tar.gz"', f'acl.tar.gz{query}"')
    upstream.faults.append(403)
    calls = [
        invoke("fetch.source", "acl", "--json", code=3),
        invoke("pins.show", "--json"),
        invoke("package.sbom", "acl", "--json"),
    ]
    assert (f"/acl.tar.gz{query}", None) in upstream.requests
    assert WORD not in str(calls)
    assert not files_with_a_secret(home.root, Path("out"))
    assert f'{upstream.url}/acl.tar.gz"' in next(Path("out").rglob("*.cdx.json")).read_text()


@pytest.mark.parametrize("password", PASSWORDS)
def test_a_mirror_is_reached_with_any_password(invoke, upstream, home, monkeypatch, password):
    monkeypatch.setenv("NDKILN_MIRROR", upstream.url.replace("//", f"//me:{password}@"))
    (upstream.folder / "acl.tar.gz").unlink()
    call = invoke("fetch.source", "acl", "--json", code=3)
    assert upstream.requests[0][0].startswith("/sha256/")
    assert upstream.logins == [
        f"Basic {b64encode(f'me:{unquote(password)}'.encode()).decode()}",
        None,
    ]
    assert WORD not in str(call)
    assert not files_with_a_secret(home.root)


def test_git_shows_no_secret(invoke, pins, server, home):
    url = server.url.replace("//", f"//me:a{WORD} b/{WORD}@") + f"/a.git?token=long{WORD}"
    pins(f'default = "p"\nprofiles.p.a = "1"\nsources.a.1 = {{git="{url}", commit="{"0" * 40}"}}')
    calls = [invoke(*task, code=3) for task in (["fetch.source", "a"], ["pins.outdated"])]
    assert server.requests
    assert WORD not in str(calls)
    assert not files_with_a_secret(home.root)


@pytest.mark.parametrize("value", [f'"me:a{WORD}@127.0.0.1/a"', f'["http://127.0.0.1?t={WORD}"]'])
def test_a_wrong_pin_is_quoted_without_its_secret(invoke, pins, value):
    pins(f'sources.a.1 = {{ url = {value}, sha256 = "{"0" * 64}" }}')
    error = invoke("pins.show", code=2).err
    assert "127.0.0.1" in error
    assert WORD not in error


@pytest.mark.parametrize("location", [f"me:a{WORD}@127.0.0.1/c", f"127.0.0.1/c?token={WORD}"])
def test_a_shared_store_without_a_scheme_is_refused(invoke, upstream, monkeypatch, location):
    monkeypatch.setenv("NDKILN_REMOTE_CACHE", location)
    call = invoke("build.acl", "--upload", "--json", code=2)
    assert call.json["error"] == "The shared store 127.0.0.1/c lacks its scheme, such as https://."


@pytest.mark.skipif(not (shutil.which("apt-get") and KEYRING.exists()), reason="needs Debian's apt")
def test_the_password_of_debians_mirror_is_not_kept(context, server, home, monkeypatch):
    monkeypatch.setenv("NDKILN_DEBIAN_MIRROR", server.url.replace("//", f"//me:a{WORD} b@"))
    with pytest.raises(CommandFailed) as error:
        private_apt(context, "deb-src", "sid")("apt-get", "update")
    assert server.requests
    assert WORD not in str(error.value)
    assert not files_with_a_secret(home.root)
