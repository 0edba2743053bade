"""The real FlatBuffers, from Debian's mirror."""

from pathlib import Path

import pytest

from tasks.engine.files import file_digest

from .test_acl_real import needs_debian


@needs_debian
@pytest.mark.slow
def test_flatbuffers_is_the_same_wherever_it_is_built(invoke, monkeypatch, tmp_path):
    digests = []
    for place in ("here", "some other/place"):
        monkeypatch.setenv("NDKILN_HOME", str(tmp_path / place / "home"))
        flags = ("--abi", "host,linux-aarch64", "--profile", "debian", "--out", f"{place}/out")
        invoke("build.flatbuffers", *flags)
        files = sorted(Path(place).glob("out/*/flatbuffers/[bdl]*/*"))
        digests.append(list(map(file_digest, files)))
    assert len(digests[0]) == 4
    assert digests[0] == digests[1]
