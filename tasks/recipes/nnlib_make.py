"""nnlib's `make tree`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..builders.copies import copy_of, make_copy
from ..builders.install import copy, install_licences
from ..engine.context import Context
from ..engine.files import remove
from ..engine.step import Command, Step
from ..toolchains.abis import Abi
from ..toolchains.hexagon import Sdk
from ..toolchains.needs import MAKE, require
from .native import checked, logic

OPS = "include/ops.def"
# What `make tree` builds inside the SDK first, in its order.
QAIC = "tools/qaic"
SDK_LIBRARIES = (
    "libs/fastcv/dspCV",
    "test/common/test_util",
    "libs/common/atomic",
    "libs/common/rpcmem",
)


@dataclass(frozen=True)
class Make:
    """`make tree` in two parts, so that only the first, which writes to the SDK, needs its lock."""

    sdk: Sdk
    source: Step
    variables: Mapping[str, str]
    sharers: int
    more: Sequence[Step] = ()

    @property
    def commands(self) -> list[Command]:
        root, env = self.sdk.step.folder, {"HEXAGON_TOOLS_ROOT": self.sdk.place(self.sdk.tools)}
        argv = ("make", "VERBOSE=1", *(f"{name}={value}" for name, value in self.variables.items()))
        return [
            # It reads the version in /etc/os-release as Ubuntu's, and gives up on Debian.
            Command(("make", "version=20"), f"{root}/{QAIC}", env),
            *(Command(argv, f"{root}/{library}", env) for library in SDK_LIBRARIES),
            Command(argv, copy_of(self.source), env),
        ]

    def step(self, name: str, abi: Abi, api: int | None, outputs: Sequence[str]) -> Step:
        return Step(
            name,
            abi.name,
            {"recipe": logic(__file__)},
            self._build,
            (self.sdk.step, self.source, *self.more),
            tuple(self.commands),
            tuple(outputs),
            partial(checked, abi=abi, api=api),
            shareable=False,  # It has the SDK's code linked in.
        )

    def _build(self, context: Context) -> None:
        require(context.step.label, [MAKE])
        tree, setup = make_copy(context, self.source), self.sdk.environment(context)
        # V65=1 and a plain build share this folder, and a user's tree may come with one.
        remove(objects := tree / self.variables["V"])
        *inside, own = (replace(c, env={**setup, **c.env}) for c in self.commands)
        with context.shared.lock(self.sdk.lock):
            context.progress("building the SDK's libraries")
            for command in inside:
                context.run(command)
        context.progress("compiling")
        context.run_parallel(own)
        for file in (objects / "ship").glob("*"):
            folder = {".so": "lib", ".a": "lib", "": "bin"}.get(file.suffix, "include")
            copy(file, context.out / folder / file.name, 0o644 if folder == "include" else 0o755)
        copy(tree / "interface/ops.def", context.out / OPS)
        install_licences(context, tree, "nnlib")
