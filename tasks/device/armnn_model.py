"""Runs a TFLite model with ExecuteNetwork, on one backend after another."""

import re
import shutil
import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import quote
from statistics import median
from tempfile import TemporaryDirectory

from ..engine.errors import BadRequest, Failed
from ..engine.process import Result, Watch
from ..engine.step import Command
from .deploy import Deployment
from .payload import Item, Payload, with_libraries
from .session import Session, ending
from .shell import Lost
from .tensors import Numbers, Tensor, described, largest_difference, write_numbers, written

PROGRAM, MODEL, REFERENCE = "bin/ExecuteNetwork", "model.tflite", "CpuRef"
TIME = re.compile(r"Execution time: ([\d.]+) ms")
ABSENT = "None of the preferred backends"
COMPLAINT = re.compile(r"^(?:Fatal|Error): .*|Layer of type .* is not supported .*", re.MULTILINE)


@dataclass(frozen=True)
class Measure:
    backend: str
    median_ms: float | None = None
    difference: float | None = None
    """The largest, from CpuRef's outputs."""
    note: str = ""
    failed: bool = False


class Refused(Failed):
    """Arm NN has these backends, but they cannot run the model."""


def check_model(model: Path) -> None:
    if not model.is_file():
        raise BadRequest(f"{model}: there is no such file.")
    with model.open("rb") as file:
        if file.read(8)[4:] != b"TFL3":
            raise BadRequest(f"{model} is not a TFLite model: it lacks the identifier TFL3.")


@dataclass(frozen=True)
class ModelRun:
    session: Session
    model: Path
    given: Sequence[Numbers]
    backends: Sequence[str]
    """With the reference first."""
    iterations: int
    seconds: float
    aborts_at_exit: bool = False
    """That of Arm NN 24.02 may, after it has done all of its work."""

    def script(self, backends: str, *arguments: str) -> str:
        """It runs in a sibling of the deployments. ExecuteNetwork splits paths at commas."""
        model = f"../{self.session.deployment.name}/{MODEL}"
        return self.session.script(PROGRAM, ("-m", model, "-c", backends, *arguments))

    @property
    def commands(self) -> list[Command]:
        timed = ("-N", "-I", str(self.iterations))
        return self.session.commands(self.script(name, *timed) for name in self.backends)

    def run(self, armnn: Payload) -> list[Measure]:
        session = self.session
        payload = with_libraries(session.device, session.abi, armnn, [PROGRAM])
        session.run.home.work.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=session.run.home.work) as scratch:
            payload[MODEL] = Item.at(shutil.copyfile(self.model, Path(scratch, MODEL)))
            try:
                with session.holding(payload):
                    inputs, outputs = described(self._execute(REFERENCE, "-I", "0").text)
                    data = self._send(inputs, Path(scratch))
                    reference: list[float] = []
                    return [self._measure(name, data, outputs, reference) for name in self.backends]
            except Failed as error:
                return [Measure(REFERENCE, note=str(error), failed=True)]

    def _send(self, inputs: Sequence[Tensor], scratch: Path) -> tuple[str, ...]:
        """Return the arguments that name the files."""
        if self.given and len(self.given) != len(inputs):
            raise BadRequest(
                f"The model has {len(inputs)} inputs, and --input gives {len(self.given)}. "
                f"In order: {', '.join(map(str, inputs))}."
            )
        payload = {}
        for index, tensor in enumerate(inputs):
            own = self.given[index] if self.given else None
            path = scratch / f"{index}.txt"
            write_numbers(path, tensor.accept(own, own.file) if own else tensor.generate(index))
            payload[path.name] = Item.at(path)
        Deployment(self.session.device, self.session.run.home, "inputs").send(payload)
        return ("-d", ",".join(f"../inputs/{name}" for name in payload)) if payload else ()

    def _measure(
        self, backend: str, data: Sequence[str], outputs: Sequence[Tensor], reference: list[float]
    ) -> Measure:
        """The first call fills `reference`."""
        self.session.say(f"running on {backend}")
        measure, backends = Measure(backend), backend
        try:
            try:
                numbers = self._outputs(backends, data, outputs)
            except Refused:
                backends = f"{backend},{REFERENCE}"
                numbers = self._outputs(backends, data, outputs)
                measure = replace(measure, note=f"Some layers ran on {REFERENCE}.")
            text = self._execute(backends, *data, "-N", "-I", str(self.iterations)).text
            if len(times := TIME.findall(text)) != self.iterations:
                raise Failed(f"ExecuteNetwork timed {len(times)} of {self.iterations} runs.")
        except Failed as error:
            if backend == REFERENCE or isinstance(error, Lost):
                raise
            return Measure(backend, note=str(error), failed=True)
        reference[:] = reference or numbers
        difference = largest_difference(numbers, reference)
        return replace(measure, median_ms=median(map(float, times)), difference=difference)

    def _outputs(
        self, backends: str, data: Sequence[str], outputs: Sequence[Tensor]
    ) -> list[float]:
        files = [f"{backends.replace(',', '-')}-{index}" for index in range(len(outputs))]
        self._execute(backends, *data, "-w", ",".join(files))
        script = f"cd {quote(self.session.scratch)} && " + " && ".join(
            f"cat {file} && echo" for file in files
        )
        lines = self.session.device.shell(script, "reading the outputs").splitlines()
        numbers = [number for line in lines for number in written(line)]
        if len(numbers) != (size := sum(tensor.size for tensor in outputs)):
            raise Failed(f"ExecuteNetwork wrote {len(numbers)} of {size} numbers.")
        return numbers

    def _execute(self, backends: str, *arguments: str) -> Result:
        result = self.session.attempt(self.script(backends, *arguments), Watch(self.seconds))
        if result.status and not self._aborted_when_done(result, arguments):
            self.session.save_logcat()
            said = COMPLAINT.findall(result.text) or [result.first_error] * (not result.timed_out)
            how = " ".join(
                [f"On {backends}, ExecuteNetwork {ending(result, self.seconds)}.", *said[:1]]
            )
            lacks_a_layer = result.status == 1 and ABSENT not in result.text
            raise (Refused if lacks_a_layer else Failed)(how)
        return result

    def _aborted_when_done(self, result: Result, arguments: Sequence[str]) -> bool:
        """The callers still check that all outputs and times are there."""
        runs = int(arguments[arguments.index("-I") + 1]) if "-I" in arguments else 1
        return (
            self.aborts_at_exit
            and result.status == 128 + signal.SIGABRT
            and not COMPLAINT.search(result.text)
            and "Outputs in order" in result.text
            and len(TIME.findall(result.text)) == runs
        )
