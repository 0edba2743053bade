"""The `verify` task."""

from dataclasses import asdict, dataclass
from typing import Any

from invoke.collection import Collection

from ..engine.files import user_path
from ..recipes.flags import api_level, flag
from ..toolchains.abis import find_abi
from .flags import task
lazy from ..checks.verify import verify as check


@dataclass(frozen=True)
class Subject:
    path: str = flag(None, "A library, program, archive, jar, AAR, APK or folder.")
    abi: str | None = flag(
        None, "The ABI that it must be for. Default: what a package says, or else arm64-v8a."
    )
    api: str | None = flag(None, "The lowest Android API level that it must run on.")


def verify(report: dict[str, Any], subject: Subject) -> None:
    """Check that the binaries in a file, archive or folder will load on the target."""
    abi = None if subject.abi is None else find_abi(subject.abi)
    verdict = check(user_path(subject.path), abi, api_level(subject.api))
    report.update(asdict(verdict))
    abis = ", ".join(verdict.abis)
    verdict.raise_if_bad()
    notes = "".join(f"\nNote: {note}" for note in verdict.notes)
    print(f"Checked {verdict.checked} ELF files: all fit {abis}.{notes}")


namespace = Collection(task("verify", verify, positional=["path"]))
