"""A small program that uses ACL as an app would, and the numbers that it must print."""

from itertools import product
from pathlib import Path

from tasks.builders.install import copy
from tasks.device.qemu import emulator
from tasks.engine.context import Context
from tasks.engine.errors import Failed
from tasks.engine.files import file_digest
from tasks.engine.process import Runner
from tasks.engine.step import OUT, Command, Step
from tasks.recipes.native import checked
from tasks.toolchains.toolchain import Toolchain

SOURCE = Path(__file__).with_suffix(".cpp")
PROGRAM = "bin/convolution"
SIZE, CHANNELS, KERNEL, FILTERS = 8, 3, 3, 4


def convolution(acl: Step, toolchain: Toolchain) -> Step:
    """Links the static library, and like the NDK's own builds lets the linker drop unused code."""
    libraries = ("-static-libstdc++",) if toolchain.abi.android else ("-lpthread",)
    argv = (
        *(f"{toolchain.prefix}clang++", "-std=c++14", "-O2", f"-I{acl.folder}/include"),
        *(SOURCE.name, f"{acl.folder}/lib/libarm_compute-static.a", *libraries, "-ldl"),
        *(*toolchain.link_flags, "-Wl,--gc-sections", "-s", "-o", f"{OUT}/{PROGRAM}"),
    )
    command = Command(argv, env=toolchain.env)

    def action(context: Context) -> None:
        toolchain.prepare(context)
        copy(SOURCE, context.work / SOURCE.name)
        (context.out / PROGRAM).parent.mkdir()
        context.run(command)
        checked(context.out, toolchain.abi, toolchain.api)

    inputs = {"source": file_digest(SOURCE)}
    needs = (toolchain.step, acl)
    return Step("convolution", toolchain.abi.name, inputs, action, needs, (command,), (PROGRAM,))


def expected() -> list[float]:
    def value(index: int, step: int, span: int) -> int:
        return index * step % span - span // 2

    positions, window = range(SIZE - KERNEL + 1), range(KERNEL)
    return [
        value(f, 2, 7)
        + sum(
            value((c * SIZE + y + j) * SIZE + x + i, 7, 11)
            * value(((f * CHANNELS + c) * KERNEL + j) * KERNEL + i, 3, 5)
            for c, j, i in product(range(CHANNELS), window, window)
        )
        for f, y, x in product(range(FILTERS), positions, positions)
    ]


def run_and_check(program: Path) -> list[float]:
    """Run a linux-aarch64 build of the program, and return its numbers if they are right."""
    result = Runner().run(Command((*emulator(), str(program)), cwd=str(program.parent)))
    if result.status:
        raise Failed(f"{program} exited with status {result.status}:\n{result.first_error}")
    numbers = [float(line) for line in result.stdout.split()]
    if numbers != expected():
        raise Failed(f"{program} printed\n{numbers}\nbut the convolution is\n{expected()}")
    return numbers
