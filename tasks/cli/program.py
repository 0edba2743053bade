"""All tasks, for Invoke and for the installed `ndkiln` program."""

from invoke.collection import Collection
from invoke.program import Program

from . import build, fetch
from .doctor import doctor
from .flags import task
from .verify import verify

namespace = Collection(
    task("doctor", doctor),
    task("verify", verify, positional=["path"]),
    fetch.namespace,
    build.namespace,
)


def main() -> None:
    from importlib.metadata import version

    Program(name="ndkiln", namespace=namespace, version=version("ndkiln")).run()
