"""Has Google's Prefab tool read an AAR, for each of its ABIs: `python -m ci.prefab AAR`."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tasks.cli.flags import task
from tasks.cli.running import RunFlags, run_plan
from tasks.engine.errors import Failed
from tasks.engine.home import Home
from tasks.engine.process import Runner
from tasks.engine.step import Command
from tasks.recipes.flags import flag
from tasks.recipes.request import Pinned

from .program import run_task
from .published import artifacts


@dataclass(frozen=True)
class Package:
    aar: str = flag(None, "The file.")


def tool() -> str:
    return f"com.google.prefab:cli:{Pinned().pins.maven['prefab']}:jar:all"


def generate(jar: Path, aar: Path, folder: Path) -> list[Path]:
    """Unpack into `folder`, and return the CMake package of each library."""
    shutil.unpack_archive(aar, folder, "zip")
    configs = []
    for number, file in enumerate(sorted(folder.glob("prefab/modules/*/libs/*/abi.json"))):
        abi, module = json.loads(file.read_bytes()), file.parents[2].name
        output = folder / f"cmake-{number}"
        flags = {"build-system": "cmake", "platform": "android", "abi": abi["abi"]}
        flags |= {"os-version": abi["api"], "ndk-version": abi["ndk"], "stl": "c++_shared"}
        words = (f"--{name}={value}" for name, value in {**flags, "output": output}.items())
        result = Runner().run(Command(("java", "-jar", str(jar), *words, f"{folder}/prefab"), "/"))
        # It succeeds also when it finds no library that fits, and does not look for the file.
        library, found = file.with_name(f"lib{module}.so"), list(output.rglob("*Config.cmake"))
        if result.status or not library.is_file() or str(library) not in found[0].read_text():
            raise Failed(f"Prefab cannot use {module} for {abi['abi']}:\n{result.text}")
        configs += found
    return configs


def check(report: dict[str, Any], package: Package, flags: RunFlags) -> None:
    """Check an AAR with Google's Prefab tool."""
    run, step = flags.start(Home.from_environment()), artifacts([tool()])
    run_plan(report, run, [step], flags, None)
    [jar] = run.store.result(step).iterdir()
    with TemporaryDirectory() as folder:
        count = len(generate(jar, Path(package.aar), Path(folder)))
    print(f"Prefab accepts all {count} libraries that {package.aar} offers it.")


if __name__ == "__main__":
    run_task(task("prefab", check, positional=["aar"]))
