"""The `ci.generate` task."""

from dataclasses import dataclass
from typing import Any

from ..engine.errors import BadRequest, Failed
from ..engine.files import replacing, user_path
from ..recipes.request import Pinned, flag
from ..sources.pins import CHECKOUT


@dataclass(frozen=True)
class Target:
    check: bool = flag(False, "Only compare, and fail if a file is out of date.")
    to: str | None = flag(None, "The repository to write to. Default: this checkout of ndkiln.")


def generate(report: dict[str, Any], target: Target) -> None:
    """Write the GitHub workflows and the action, from the plans and the pins."""
    from ..workflows.files import HEAD, generated

    if not (root := user_path(target.to) if target.to else CHECKOUT):
        raise BadRequest("The workflows are for a checkout of ndkiln. Name it with --to.")
    texts = {root / name: text for name, text in generated(Pinned().pins).items()}
    before = {path: path.read_text(errors="replace") for path in texts if path.exists()}
    stale = [path for path, text in texts.items() if before.get(path) != text]
    report["changed"] = names = [str(path.relative_to(root)) for path in stale]
    if target.check and stale:
        raise Failed(f"Out of date: {', '.join(names)}. Run `invoke ci.generate`.")
    for path in (path for path in stale if not before.get(path, HEAD).startswith(HEAD)):
        raise BadRequest(f"{path} is in the way, and ndkiln did not write it. Move it.")
    for path in stale:
        with replacing(path) as draft:
            draft.write_text(texts[path], encoding="utf-8")
    print(f"Wrote {', '.join(names)}." if stale else "The workflows are up to date.")
