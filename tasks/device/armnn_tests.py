"""Which of Arm NN's tests a device can run, and the files that they need."""

import time
from collections.abc import Iterator
from pathlib import PurePosixPath

from ..checks.names import FIXTURES, OPENCL_NAMES
from ..engine.context import Run
from ..engine.errors import Failed
from ..engine.step import Command
from ..recipes.armnn import SAMPLE
from ..recipes.armnn_install import products
from ..recipes.armnn_options import ArmnnOptions
from ..toolchains.abis import Abi
from .doctest_choice import Selection, Skip
from .doctest_run import Doctest, Results
from .known_failures import KnownFailures, judged
from .payload import Payload, with_libraries
from .session import Session
from .shell import Device

# They are spread across files, and some crash without a driver.
GPU_CASES = {
    "source-file-exclude": ["*/backends/cl/*"],
    "test-suite-exclude": ["*GpuAcc*"],
    "subcase-exclude": ["GpuAcc"],  # From 24.02 on, a delegate's case has one for each backend.
    "test-case-exclude": [
        *("*Gpu*", "NeonImport*Fallback*Cl*"),
        *("DumpOutgoingValidFileEndToEnd", "TestFileOnlyProfiling"),
    ],
}


def why_not(backend: str, options: ArmnnOptions, device: Device, abi: Abi) -> str | None:
    """Why a backend cannot be used on a device, or None if it can."""
    built = {"CpuRef": options.ref, "CpuAcc": options.has_neon(abi), "GpuAcc": options.opencl}
    if not built[backend]:
        return f"This build has no {backend}."
    if backend == "GpuAcc" and abi.bits not in device.facts.opencl:
        return f"{device.serial} has no {abi.bits}-bit OpenCL driver ({', '.join(OPENCL_NAMES)})."
    return None


class ArmnnTests:
    def __init__(
        self,
        run: Run,
        device: Device,
        abi: Abi,
        options: ArmnnOptions,
        selection: Selection,
        known: KnownFailures = frozendict(),
    ) -> None:
        self._options, self._selection, self._known = options, selection, known
        sample = [str(PurePosixPath(options.backend_path, SAMPLE))] * options.sample_backend
        self.session = Session(run, device, abi, "armnn-tests", tuple(sample))
        names = [PurePosixPath(name).name for name in products(options)]
        self.programs = [
            Doctest(self.session, name, selection, list(self._skips(name)), GPU_CASES)
            for name in names
            if name.endswith("UnitTests")
        ]

    def _skips(self, program: str) -> Iterator[Skip]:
        """The delegates' tests are compiled for every backend, whether it was built or not."""
        for backend in ("GpuAcc", "CpuAcc", "CpuRef"):
            if reason := why_not(backend, self._options, self.session.device, self.session.abi):
                if backend == "GpuAcc":
                    yield Skip(reason, GPU_CASES)
                elif program != "UnitTests":
                    patterns = [f"*{backend}*"]
                    yield Skip(
                        reason, {"test-suite-exclude": patterns, "test-case-exclude": patterns}
                    )

    @property
    def commands(self) -> list[Command]:
        """What a run does, apart from listing the cases and going on after a crash."""
        return self.session.commands(test.script() for test in self.programs)

    def payload(self, armnn: Payload, sample: Payload) -> Payload:
        session = self.session
        backends = {path: sample[f"lib/{PurePosixPath(path).name}"] for path in session.elsewhere}
        binaries = [*(f"bin/{test.program}" for test in self.programs), *backends]
        payload = with_libraries(session.device, session.abi, armnn | backends, binaries)
        fixtures = (n for n in armnn if n.startswith("bin/src/") and not n.endswith(f"/{FIXTURES}"))
        return payload | {name: armnn[name] for name in fixtures}

    def run(self, payload: Payload) -> list[Results]:
        found: list[Results] = []
        start = time.monotonic()
        try:
            with self.session.holding(payload):
                for program in self.programs:
                    if any(results.lost for results in found):
                        problem = f"{program.program} was not started."
                        found.append(Results(program.program, problems=[problem]))
                    else:
                        found.append(program.run())
        except Failed as error:
            return [Results("deployment", problems=[str(error)])]
        for results in found:
            causes = self._known.get(results.program, {})
            results.verdicts = [judged(verdict, causes) for verdict in results.verdicts]
        if not any(results.problems for results in found):
            found[0].problems += self._omissions(found)
        failed = any(v.status == "failed" for results in found for v in results.verdicts)
        if failed and not self.session.logcat_file.exists():
            self.session.save_logcat()
        self.session.run.reporter.finished(self.session.step, "finished", time.monotonic() - start)
        return found

    def _omissions(self, found: list[Results]) -> Iterator[str]:
        """doctest calls it a success when nothing runs."""
        for pattern in self._selection.unmatched([case for r in found for case in r.listed]):
            yield f"No case matches {pattern!r}."
        if not any(self._selection.filters.values()):
            yield from (
                f"{results.program} has no case." for results in found if not results.listed
            )
        statuses = {verdict.status for results in found for verdict in results.verdicts}
        if statuses <= {"skipped"}:
            why = "all chosen cases were skipped" if statuses else "none was chosen"
            yield f"No test ran: {why}."
