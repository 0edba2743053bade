"""The `doctor` task."""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from invoke.collection import Collection

from ..device.adb import adb_need
from ..engine.errors import Missing
from ..engine.store import Store
from ..recipes import nnlib, tvm
from ..recipes.hexagon import SdkOptions
from ..recipes.request import Pinned
from ..toolchains.abis import ABIS
from ..toolchains.java import JDK
from ..toolchains.linux import linux_needs
from ..toolchains.needs import (
    APT,
    DEBIAN_KEYS,
    GIT,
    MAKE,
    MAVEN,
    OPENCL,
    OPENGL,
    POCL,
    QEMU,
    XXD,
    Need,
    install_line,
)
from .flags import task
from .summary import columns


@dataclass(frozen=True)
class Finding:
    task: str
    needs: str
    found: str | None
    remedy: str | None


def doctor(report: dict[str, Any], pinned: Pinned) -> None:
    """Show what each task needs, what is there, and the command that gets the rest."""
    needs = _needs()
    findings = [
        Finding(purpose, need.name, str(found), None)
        if found
        else Finding(purpose, need.name, None, install_line([need]))
        for purpose, wanted in needs.items()
        for need in wanted
        for found in [need.find()]
    ]
    findings += [*_sdks(pinned), *_downloads(pinned)]
    missing = [need for wanted in needs.values() for need in wanted if not need.find()]
    report["findings"] = [asdict(finding) for finding in findings]
    report["packages"] = sorted({need.package for need in missing})
    rows = [(f.task, f.needs, f.found or f"missing: {f.remedy}") for f in findings]
    closing = (
        f"To get the missing tools: {install_line(missing)}" if missing else "No tool is missing."
    )
    print(columns([("For", "Needs", "State"), *rows]), closing, sep="\n\n")


def _needs() -> dict[str, list[Need]]:
    needs = {"fetch.source": [GIT], "build.armnn --parser --tests": [XXD]}
    needs |= {"Hexagon builds": [MAKE], "device tasks": [adb_need()]}
    needs["build.jocl-jar"] = [JDK, MAVEN]
    if sys.platform == "linux":
        if shutil.which("dpkg"):
            needs["fetch.source --profile debian"] = [APT, DEBIAN_KEYS]
        for name in ("host", "linux-aarch64"):
            needs[f"builds for {name}"] = linux_needs(ABIS[name])
        needs["JOCL for Linux"] = [OPENGL]
        needs["JOCL's tests"] = [OPENCL, POCL]
        if ABIS["host"].cpu != "aarch64":
            needs["running linux-aarch64 programs"] = [QEMU]
    return needs


def _sdks(pinned: Pinned) -> Iterator[Finding]:
    for purpose, source, versions in (
        ("build.hexagon-skel", "nnlib", nnlib.SDK_VERSIONS),
        ("build.tvm-hexagon-api", "tvm", tvm.SDK_VERSIONS),
    ):
        try:
            sdk = SdkOptions().find(pinned, source, versions, lambda _: (), source)
            found, remedy = (None, sdk.missing) if sdk.missing else (str(sdk.root), None)
        except Missing as error:
            found, remedy = None, str(error)
        yield Finding(purpose, "the Hexagon SDK", found, remedy)


def _downloads(pinned: Pinned) -> list[Finding]:
    """Builds fetch these by themselves."""
    store = Store(pinned.home)
    findings = []
    for name in dict.fromkeys(["ndk", *pinned.names]):
        folder = store.result(pinned.step(name))
        options = f" --profile {pinned.profile}" if pinned.profile else ""
        if name == "ndk":
            options += f" --ndk {pinned.ndk}" if pinned.ndk else ""
            purpose, what, fetch = "Android builds", f"NDK {pinned.chosen_ndk.name}", "fetch.ndk"
        else:
            purpose, what, fetch = (
                "builds that use it",
                str(pinned.pin(name)),
                f"fetch.source {name}",
            )
        remedy = f"invoke {fetch}{options} (a build does this itself)"
        there = folder.exists()
        findings.append(
            Finding(purpose, what, str(folder) if there else None, None if there else remedy)
        )
    return findings


namespace = Collection(task("doctor", doctor))
