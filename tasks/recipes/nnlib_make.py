"""nnlib's `make tree`."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..builders.copies import copy_of, make_copy
from ..builders.install import copy, install_licences
from ..engine.context import Context
from ..engine.files import remove
from ..engine.step import WORK, Command, Step
from ..toolchains.abis import Abi
from ..toolchains.hexagon import COMPILER, SETUP, Sdk
from ..toolchains.ndk import LLVM
from ..toolchains.needs import MAKE, require
from ..toolchains.old_tools import check_starts
from .native import checked, logic

PRIVATE_SDK = f"{WORK}/sdk"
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
    """`make tree`. It builds libraries inside the SDK first, so it gets a private view of that."""

    sdk: Sdk
    source: Step
    variables: Mapping[str, str]
    more: Sequence[Step] = ()

    @property
    def commands(self) -> list[Command]:
        root, env = PRIVATE_SDK, {"HEXAGON_TOOLS_ROOT": self.sdk.place(self.sdk.tools)}
        argv = ("make", "VERBOSE=1", *(f"{name}={value}" for name, value in self.variables.items()))
        return [
            # It reads the version in /etc/os-release as Ubuntu's, and gives up on Debian.
            Command(("make", "version=20"), f"{root}/{QAIC}", env),
            # Without this, each would run its own tests in the SDK's simulator.
            *(Command((*argv, "QEXE_EXEC="), f"{root}/{name}", env) for name in SDK_LIBRARIES),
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
        tree, private = make_copy(context, self.source), Path(context.place(PRIVATE_SDK))
        remove(private)
        _make_view(self.sdk.root, private, copied=[SETUP, QAIC, *SDK_LIBRARIES])
        # The makefiles track no flags, so they would keep what any earlier build left here.
        for project in (tree, *(private / library for library in SDK_LIBRARIES)):
            remove(project / self.variables["V"])
        setup = replace(self.sdk, root=private).environment(context)
        check_starts(context, self._compiler(setup), owner="The Hexagon SDK")
        *inside, own = (replace(c, env={**setup, **c.env}) for c in self.commands)
        context.progress("building the SDK's libraries")
        for command in inside:
            context.run(command)
        context.progress("compiling")
        context.run_parallel(own)
        for file in (tree / self.variables["V"] / "ship").glob("*"):
            folder = {".so": "lib", ".a": "lib", "": "bin"}.get(file.suffix, "include")
            copy(file, context.out / folder / file.name, 0o644 if folder == "include" else 0o755)
        copy(tree / "interface/ops.def", context.out / OPS)
        install_licences(context, tree, "nnlib")

    def _compiler(self, setup: Mapping[str, str]) -> str:
        if self.variables["V"].startswith("hexagon"):
            return f"{self.sdk.place(self.sdk.tools)}/{COMPILER}"
        ndk = self.variables.get("ANDROID_ROOT_DIR") or setup["ANDROID_ROOT_DIR"]
        return f"{ndk}/{LLVM}/bin/clang"


# Not planning: it fills the build folder.
def _make_view(source: Path, view: Path, copied: Collection[str]) -> None:
    """Fill `view` with writable copies of the relative names in `copied`, and links to the rest."""
    view.mkdir()
    for path in source.iterdir():
        start, target = f"{path.name}/", view / path.name
        if below := [name.removeprefix(start) for name in copied if name.startswith(start)]:
            _make_view(path, target, copied=below)
        elif path.name not in copied or not path.exists():
            target.symlink_to(path)
        elif path.is_dir():
            _make_view(path, target, copied=[inside.name for inside in path.iterdir()])
        else:
            shutil.copy2(path, target)
            target.chmod(path.stat().st_mode | 0o200)
