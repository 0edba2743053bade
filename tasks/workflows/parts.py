"""What the workflows have in common.

No expression stands in a script. Each reaches the shell as a variable, and so stays text.
"""

from collections.abc import Mapping, Sequence
from typing import Any

Yaml = dict[str, Any]
PYTHON = "3.15"
LINUX = "ubuntu-24.04"
NOT_A_PULL_REQUEST = "github.event_name != 'pull_request'"
MISSED = "steps.cache.outputs.cache-hit != 'true'"
ON_MAIN = {"push": {"branches": ["main"]}}
PRINT_KEY = """-c 'import json, sys; print("key=" + json.load(sys.stdin)["key"])'"""


def expression(text: str) -> str:
    return "${{ " + text + " }}"


def use(action: str, settings: Mapping[str, object] | None = None, **more: object) -> Yaml:
    """`action` is a name in the table `actions` of versions.toml, perhaps with a folder."""
    return {**_keys(more), "uses": action, **({"with": dict(settings)} if settings else {})}


def run(name: str, *lines: str, **more: object) -> Yaml:
    return {"name": name, **_keys(more), "run": "\n".join(lines)}


def _keys(more: Mapping[str, object]) -> Yaml:
    return {name.rstrip("_").replace("_", "-"): value for name, value in more.items()}


def from_matrix(*names: str) -> dict[str, str]:
    return {name.upper(): expression(f"matrix.{name}") for name in names}


def checkout() -> Yaml:
    return use("checkout", {"persist-credentials": False})


def python() -> Yaml:
    return use("setup-python", {"python-version": PYTHON})


def bootstrap() -> Yaml:
    return run("Set up", "ci/bootstrap true", 'echo "$PWD/.venv/bin" >> "$GITHUB_PATH"')


def set_up() -> list[Yaml]:
    return [checkout(), python(), bootstrap()]


def upload(name: str, path: str, **more: object) -> Yaml:
    settings = {"name": name, "path": path, "if-no-files-found": "error", "retention-days": 14}
    return use("upload-artifact", settings, **more)


def download(pattern: str, path: str, **more: object) -> Yaml:
    return use(
        "download-artifact", {"pattern": pattern, "path": path, "merge-multiple": True}, **more
    )


def cached(path: str, prefix: str, making: Sequence[Yaml]) -> list[Yaml]:
    """Keep a folder under the key that the step `plan` gave."""
    cache = {"path": path, "key": expression(f"format('{prefix}-{{0}}', steps.plan.outputs.key)")}
    saved = use("cache/save", cache, if_=f"{NOT_A_PULL_REQUEST} && {MISSED}")
    return [use("cache/restore", cache, id="cache"), *making, saved]


def job(
    steps: Sequence[Yaml],
    minutes: int,
    each: Sequence[Mapping[str, str]] = (),
    runner: object = LINUX,
    **more: object,
) -> Yaml:
    """With `each`, it is a matrix whose failures do not stop the others."""
    strategy = {"strategy": {"fail-fast": False, "matrix": {"include": list(each)}}} if each else {}
    return {
        **_keys(more),
        "runs-on": runner,
        "timeout-minutes": minutes,
        **strategy,
        "steps": steps,
    }


def workflow(name: str, on: Mapping[str, object], jobs: Mapping[str, Yaml]) -> Yaml:
    return {
        "name": name,
        "on": on,
        "permissions": {"contents": "read"},
        "defaults": {"run": {"shell": "bash"}},  # When named, it fails with any part of a pipe.
        "jobs": jobs,
    }
