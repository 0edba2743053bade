"""Programs for tests, unpacked and never installed: some of their packages carry a service."""

import shutil
from collections.abc import Mapping, Sequence

from tasks.engine.context import Context
from tasks.engine.step import OUT, WORK, Command, Step
from tasks.sources.debian import private_apt
from tasks.toolchains.needs import Need, require

CONDA = Need("micromamba or conda", "micromamba", ("micromamba", "mamba", "conda"))


def from_debian(
    name: str, packages: Mapping[str, Sequence[str]], program: str, architecture: str = ""
) -> Step:
    """`packages` are by suite. The default architecture is this machine's."""

    def unpack(context: Context) -> None:
        names = (f"{package}/{suite}" for suite in packages for package in packages[suite])
        with context.shared.lock("the index of Debian's programs"):
            apt = private_apt(context, "deb", *packages, architecture=architecture)
            apt("apt-get", "update", "--error-on=any")
            apt("apt-get", "download", *names)
        for package in context.work.glob("*.deb"):
            context.run(Command(("dpkg", "-x", str(package), OUT)))

    inputs = {"packages": str(packages), "architecture": architecture}
    return Step(name, None, inputs, unpack, outputs=(program,), shareable=False)


def _actionlint(context: Context) -> None:
    require("Checking the workflows", [CONDA])
    create = (str(CONDA.find()), "create", "--yes", "--prefix", f"{WORK}/env")
    channel = ("--override-channels", "--channel", "conda-forge")
    context.run(Command((*create, *channel, "actionlint")), network=True)
    shutil.copy(context.work / "env/bin/actionlint", context.out)


servers = from_debian(
    "nginx-and-ccache", {"bookworm": ("nginx", "ccache", "libhiredis0.14")}, "usr/sbin/nginx"
)
actionlint = Step("actionlint", None, {}, _actionlint)
