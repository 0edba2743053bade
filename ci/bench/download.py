"""Times getting a zip of an NDK's size from loopback, against wget, sha256sum and unzip."""

import random
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

from tasks.engine.files import file_digest
from tasks.engine.step import Command
from tasks.toolchains.needs import CLANG, Need, require

from ..nginx import nginx
from ..programs import servers
from .timing import INVOKE, ROOT, Bench

BYTES, ENTRIES, SMALL_BYTES = 600_000_000, 10_000, 30_000
TOOLS = [Need(name, name, (name,)) for name in ("wget", "unzip")]
PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], capture_output=True, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)


def bench(timed: Bench) -> None:
    require("This benchmark", TOOLS)
    timed.provide([servers])
    root = timed.run.home.root
    with nginx(timed.run.store.result(servers), root / "nginx", public=True) as url:
        timed.figures["bytes unpacked"] = _make_zip(archive := root / "nginx/served/big.zip")
        sha256 = file_digest(archive)
        pin = f'[sources.acl."24.02"]\nurl = "{url}/big.zip"\nsha256 = "{sha256}"\n'
        (root / "pins.toml").write_text(pin)
        env = {"NDKILN_HOME": f"{root}/new", "NDKILN_VERSIONS": f"{root}/pins.toml"}
        ours = Command((*INVOKE, "fetch.source", "acl"), str(ROOT), env)
        script = (
            f"wget -q {url}/big.zip && echo '{sha256}  big.zip' | sha256sum -c && unzip -q big.zip"
        )
        theirs = Command(("sh", "-c", script), f"{root}/new")
        clear = Command(("sh", "-c", "rm -rf new && mkdir new && sync"), str(root))
        timed.repeat({"ndkiln": [ours], "wget, sha256sum and unzip": [theirs]}, 5, before=clear)
        timed.measure(clear)
        measured = replace(ours, argv=(sys.executable, "-c", PEAK, *ours.argv))
        timed.figures["ndkiln's memory, MB"] = int(timed.run.runner.run(measured).text)


def _make_zip(path: Path) -> int:
    """Like an NDK: many small files and a few large ones. All are slices of LLVM's library."""
    libraries = Path(str(CLANG.find())).resolve().parents[1].glob("lib/lib*.so*")
    data, chance = (
        max(libraries, key=lambda file: file.stat().st_size).read_bytes(),
        random.Random(8),
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for number in range(ENTRIES):
            is_behind = number % 50 == 49 and path.stat().st_size < BYTES * (number + 1) / ENTRIES
            size = chance.randrange(len(data) // 3 if is_behind else SMALL_BYTES)
            start = chance.randrange(len(data) - size)
            archive.writestr(f"top/{number // 100}/{number}", data[start : start + size])
        return sum(info.file_size for info in archive.infolist())
