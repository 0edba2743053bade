"""Sessions run in the environment that ci/bootstrap makes. Arguments after `--` reach them."""

import json
import sys
from pathlib import Path

import nox

sys.path.insert(0, str(Path(__file__).parent))  # The `nox` program leaves it out.

from tasks.engine.errors import KilnError
from tasks.recipes.matrix import cells_of
from tasks.sources.pins_file import load_pins

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "tests"]

DEBIAN = ("--abi", "linux-aarch64", "--profile", "debian")


def python(session: nox.Session, module: str, *arguments: str) -> None:
    session.run(sys.executable, "-m", module, *arguments)


def add_matrix(name: str) -> None:
    """A session for each cell. The first builds all that were selected, as one plan."""
    results: dict[str, dict[str, str]] = {}
    cells, started = cells_of(load_pins(), name).values(), False

    def body(session: nox.Session, cell: str) -> None:
        nonlocal started
        if not started:
            started = True
            # Nox has no public list of the sessions that are still to run.
            sessions = session._runner.manifest.list_all_sessions()
            waiting = {text for s, selected in sessions if selected for text in s.signatures}
            ids = ",".join([cell, *(c.id for c in cells if f"{name}_matrix({c.id})" in waiting)])
            task = (f"matrix.{name}", "--json", "--cell", ids, *session.posargs)
            argv, codes = (sys.executable, "-m", "invoke", *task), range(4)
            report = session.run(*argv, silent=True, stderr=None, success_codes=codes, log=False)
            is_json = str(report).startswith("{")  # It is not after --help.
            print("" if is_json and "--json" not in session.posargs else report, end="")
            found = json.loads(str(report)).get("cells", ()) if is_json else ()
            results.update((result["id"], result) for result in found)
        if not results:
            session.error("nothing was built")
        if cell not in results:
            session.skip("the arguments leave it out")
        if results[cell]["status"] == "failed":
            session.error(results[cell]["cause"])

    body.__doc__ = f"Build a cell of the {name} matrix."
    each = nox.parametrize("cell", [nox.param(c.id, id=c.id, tags=c.tags) for c in cells])
    nox.session(name=f"{name}_matrix")(each(body))


try:
    for matrix in load_pins().matrices:
        add_matrix(matrix)
except KilnError as error:
    sys.exit(f"error: {error}")


@nox.session
def quickstart(session: nox.Session) -> None:
    """Build ACL for arm64, and link a small convolution program against it."""
    python(session, "ci.quickstart", *session.posargs)


@nox.session
def lint(session: nox.Session) -> None:
    """Run ruff and strict mypy, and check the imports, planning and the generated files."""
    python(session, "ruff", "check")
    python(session, "ruff", "format", "--check")
    python(session, "mypy", "tasks", "ci", "noxfile.py")
    # These two cannot be named beside the packages: one shares a name, one has no suffix.
    python(session, "mypy", "--scripts-are-modules", "tasks.py", "ci/bootstrap")
    session.run(str(Path(sys.executable).with_name("lint-imports")), "--no-cache", external=True)
    python(session, "ci.lint_planning")
    python(session, "invoke", "ci.generate", "--check")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests."""
    python(session, "pytest", "-n", "auto", *session.posargs)


@nox.session
def real_builds(session: nox.Session) -> None:
    """Build the real sources for linux-aarch64 and Android's triples, and test under QEMU."""
    python(session, "ci.real_builds", *session.posargs)
    python(session, "pytest", "-m", "slow")


@nox.session
def faults(session: nox.Session) -> None:
    """Run the tests of faults, with 200 seeded kills and 500 steps of random edits."""
    sizes = ("--kills", "200", "--steps", "500")
    python(session, "pytest", "-n", "auto", "tests/faults", *sizes, *session.posargs)


@nox.session
def audit(session: nox.Session) -> None:
    """Compare a unity build with separate files. Takes a library and its flags."""
    python(session, "invoke", "audit", *(session.posargs or ("acl", *DEBIAN)))


@nox.session
def tokens(session: nox.Session) -> None:
    """Check that exact builds of the real Arm NN chain read the same tokens as plain ones."""
    chain = ("--parser", "--delegate", "--tests", "--tools", "--sample-backend")
    python(session, "ci.tokens", *(session.posargs or (*DEBIAN, *chain)))


@nox.session
def bench(session: nox.Session) -> None:
    """Time ndkiln against the guides' commands and other tools. --only chooses one benchmark."""
    python(session, "ci.bench", *session.posargs)
