"""The digest of a recipe covers what it runs, and nothing else."""

import importlib.metadata
from pathlib import Path

import pytest

from tasks.engine import code
from tasks.recipes import acl

from ..standins.ndk import write

FILES = {
    "recipe.py": """
import importlib, json, plain, sched
from pathlib import Path
from kit.tools import tool
DATA = Path(__file__).with_name("data.txt")
def plan():
    import lazy
    importlib.import_module("by_name")
""",
    "kit/tools.py": "from . import deep\ndef tool():\n    'A tool.'\n    return '# one'\n",
    **dict.fromkeys(["plain.py", "sched.py", "lazy.py", "by_name.py", "unused.py", "data.txt"], ""),
    **dict.fromkeys(["kit/__init__.py", "kit/deep.py", "kit/unused.py"], ""),
}


def digest_of(file):
    code._uses.cache_clear()  # A process reads its code once.
    return code.code_digest(file)


@pytest.fixture
def project(tmp_path, monkeypatch):
    def digest(changed=()):
        folder = tmp_path / f"project {len(list(tmp_path.iterdir()))}"
        for name, text in (FILES | dict(changed)).items():
            write(folder / name, text)
        monkeypatch.syspath_prepend(folder)
        return digest_of(folder / "recipe.py")

    return digest


@pytest.mark.parametrize("name", FILES)
def test_a_file_counts_if_the_recipe_uses_it(project, name):
    assert (project() == project({name: FILES[name] + "X = 1\n"})) == ("unused" in name)


def test_comments_docstrings_and_layout_do_not_count(project):
    same = '"""Tools."""\nfrom . import deep  # Why.\n\ndef tool():\n    return ("# one")\n'
    assert project({"kit/tools.py": same}) == project()
    assert project({"kit/tools.py": same.replace("one", "two")}) != project()


def test_the_version_of_the_parser_counts(monkeypatch):
    before, real = digest_of(Path(acl.__file__)), importlib.metadata.version
    monkeypatch.setattr(code, "version", lambda n: real(n) + "+" * ("cpp" in n))
    assert digest_of(Path(acl.__file__)) != before
    code._uses.cache_clear()
