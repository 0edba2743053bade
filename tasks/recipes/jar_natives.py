"""Puts exactly the requested native libraries into a jar."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from ..builders.copies import make_copy
from ..builders.install import install_tree
from ..engine.context import Context
from ..engine.errors import Failed
from ..engine.files import remove, walk
from ..engine.step import Step
from .jocl_layout import NATIVES


def project_with(context: Context, source: Step, natives: Sequence[Step]) -> Path:
    """A copy with these natives, and none that an earlier build left in the user's tree."""
    project = make_copy(context, source)
    for name in (NATIVES, "target"):
        remove(project / name)
    (project / NATIVES).mkdir()
    for step in natives:
        result = Path(context.place(step.folder))
        install_tree(result / NATIVES, project / NATIVES, suffixes=None)
        licences = project / "target/classes/META-INF/licenses"
        install_tree(result / "share/licenses", licences, suffixes=None)
    return project


# Not planning: it checks a built jar.
def check_natives(jar: Path, natives: Path) -> None:
    with zipfile.ZipFile(jar) as archive:
        packed = {n for n in archive.namelist() if n.startswith("lib/") and not n.endswith("/")}
    wanted = {name for name, _ in walk(natives, "lib/")}
    faults = [f"lacks {name}" for name in sorted(wanted - packed)]
    faults += [f"has {name}, which was not asked for" for name in sorted(packed - wanted)]
    if faults:
        raise Failed(f"{jar.name} {'; '.join(faults)}. Check what its pom copies to lib/.")
