"""A user's project with the recipe of docs/extending.md, for any CMake tree."""

import shutil
from pathlib import Path

from .conftest import ROOT

HEAD = "cmake_minimum_required(VERSION 3.19)\nproject(greeter C CXX)\n"
PINS = """profiles."24.02".greeter = "1"
[sources.greeter."1"]
url = "URL"
sha256 = "DIGEST"
"""


def write_recipe(folder, pins):
    """Return the folder for `invoke -r`. The pin is never fetched: give `--source greeter=DIR`."""
    recipe = (ROOT / "docs/extending.md").read_text().split("```python\n")[1].split("```")[0]
    write_files(folder, {"tasks.py": recipe})
    pins(PINS.replace("URL", "file:///absent.tar").replace("DIGEST", "0" * 64))
    return folder


def write_files(folder, files):
    """None removes a file or folder. A text that begins with #! gets the run bit."""
    for name, text in files.items():
        path = Path(folder, name)
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        if text is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
            path.chmod(0o755 if text.startswith("#!") else 0o644)
