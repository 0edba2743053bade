"""Builds ACL and a program that uses it: for Android if that can be had, else for Linux."""

import sys
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import requests

from tasks.cli.flags import task
from tasks.cli.running import RunFlags, run_plan
from tasks.engine.certificates import authorities
from tasks.engine.context import Run
from tasks.engine.jobs import in_background
from tasks.engine.step import Step
from tasks.recipes import acl
from tasks.recipes.acl_options import AclOptions
from tasks.recipes.request import ARM_API, Request
from tasks.sources.fetch import mirror_url
from tasks.sources.pins import Pin
from tasks.toolchains.abis import CURRENT

from .convolution import PROGRAM, convolution, run_and_check
from .program import run_task

PROBE_SECONDS = 5


def quickstart(report: dict[str, Any], request: Request, flags: RunFlags) -> None:
    """Build ACL for arm64, and link a small convolution program against it."""
    run = flags.start(request.home)
    if not request.abi and (out_of_reach := unreachable(run, request)):
        print(
            f"Cannot reach {' or '.join(out_of_reach)}, so this is not a build for Android.\n"
            "Building Debian's copy of ACL for linux-aarch64 instead, to run it under QEMU.",
            file=sys.stderr,
        )
        request = replace(request, abi=["linux-aarch64"], profile="debian")
    abis = request.abis(CURRENT, "The quickstart")
    libraries = {abi: acl.acl(request, AclOptions(), abi) for abi in abis}
    programs = [convolution(step, request.toolchain(a, ARM_API)) for a, step in libraries.items()]
    run_plan(report, run, [*libraries.values(), *programs], flags, request.out_folder)
    for abi in () if flags.dry_run else abis:
        program = request.out_folder / abi.name / "convolution" / PROGRAM
        if abi.android:
            print(f"\nTo run it on a phone:\n  adb push {program} /data/local/tmp/")
            print("  adb shell /data/local/tmp/convolution")
        elif abi.cpu == "aarch64":
            print(f"\nThe program ran, and all {len(run_and_check(program))} numbers are right.")


def unreachable(run: Run, request: Request) -> list[str]:
    """What an Android build would need to download and cannot. It answers within seconds."""
    wanted: list[tuple[Step, Pin | None]] = [
        (request.chosen_ndk.step, request.chosen_ndk.pin),
        (request.step("acl"), request.pin("acl")),
    ]
    probes = {
        pin: [_probe(url) for url in _urls(run, pin)]
        for step, pin in wanted
        if pin and not pin.debian and not run.store.result(step).exists()
    }
    return [str(pin) for pin, answers in probes.items() if not any(map(_answered, answers))]


def _urls(run: Run, pin: Pin) -> list[str]:
    places = [run.home.downloads.as_uri(), mirror_url()]
    file = f"{pin.address}/HEAD" if pin.git else pin.address
    urls = [*(f"{place}/{file}" for place in places if place), pin.url or pin.git]
    return [url for url in urls if not (run.offline and url.startswith("http"))]


def _probe(url: str) -> Future[bool]:
    """In the background, since no time-out covers a name look-up."""

    def ask() -> bool:
        if not url.startswith("http"):
            return Path(url2pathname(urlsplit(url).path)).exists()
        with requests.get(
            url, stream=True, timeout=PROBE_SECONDS, verify=authorities()
        ) as response:
            return response.ok

    return in_background(ask)


def _answered(answer: Future[bool]) -> bool:
    try:
        return answer.result(PROBE_SECONDS)
    except OSError:  # Also a time-out, and any error of requests.
        return False


if __name__ == "__main__":
    run_task(task("quickstart", quickstart))
