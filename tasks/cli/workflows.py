"""The `ci.generate` task."""

from dataclasses import dataclass
from typing import Any

from invoke.collection import Collection

from ..engine.errors import BadRequest, Failed
from ..engine.files import replacing, user_path
from ..recipes.flags import flag
from ..sources.pins_file import CHECKOUT, load_pins, shipped_pins
from .flags import task
lazy from ..workflows.files import generated
lazy from .program import all_tasks
lazy from .reference import reference

MARK = "Made by `invoke ci.generate`"


@dataclass(frozen=True)
class Target:
    check: bool = flag(False, "Only compare, and fail if a file is out of date.")
    to: str | None = flag(
        None, "Write to this repository, with your own pins. Default: the checkout."
    )


def generate(report: dict[str, Any], target: Target) -> None:
    """Write the GitHub workflows, the action and the manual's reference."""
    if not (root := user_path(target.to) if target.to else CHECKOUT):
        raise BadRequest("The workflows are for a checkout of ndkiln. Name it with --to.")
    # The checkout's workflows run where a user's own pins file is not.
    pins = load_pins() if target.to else shipped_pins()
    files = generated(pins) | {"docs/reference.md": reference(all_tasks())}
    texts = {root / name: text for name, text in files.items()}
    before = {path: path.read_text(errors="replace") for path in texts if path.exists()}
    stale = [path for path, text in texts.items() if before.get(path) != text]
    report["changed"] = names = [str(path.relative_to(root)) for path in stale]
    if target.check and stale:
        raise Failed(f"Out of date: {', '.join(names)}. Run `invoke ci.generate`.")
    for path in (path for path in stale if MARK not in before.get(path, MARK)[:100]):
        raise BadRequest(f"{path} is in the way, and ndkiln did not write it. Move it.")
    for path in stale:
        with replacing(path) as draft:
            draft.write_text(texts[path], encoding="utf-8")
    print(f"Wrote {', '.join(names)}." if stale else "The generated files are up to date.")


namespace = Collection("ci", task("generate", generate))
