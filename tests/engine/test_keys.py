import os
import time

from hypothesis import given
from hypothesis import strategies as st

from tasks.engine import files, memory
from tasks.engine.jobs import default_jobs
from tasks.engine.step import Command, Step
from tasks.sources.user_tree import UserTree

arguments = st.lists(st.text("ab '\"\\", max_size=3), max_size=3).map(tuple)


@given(arguments, arguments)
def test_keys_differ_exactly_when_commands_do(one, other):
    keys = {Step("s", None, {}, commands=(Command(argv),)).key for argv in (one, other)}
    assert len(keys) == len({one, other})


def test_a_tree_is_judged_by_content_alone(tmp_path, monkeypatch, home):
    monkeypatch.setattr(files, "SETTLED_NS", 0)

    def judged():
        time.sleep(0.02)  # For the clock of the file system.
        found = UserTree(tree, home, ()).digest
        memory.save()
        return found

    tree = tmp_path / "tree"
    (tree / ".git").mkdir(parents=True)
    (tmp_path / "outside").write_text("one")
    (tree / "link").symlink_to(tmp_path / "outside")
    (tree / "loop").symlink_to(".")
    (file := tree / "file").write_text("one")
    seen = [judged()]
    (tree / ".git/index").write_text("x")
    os.utime(file, (1, 1))
    assert judged() == seen[0]
    assert (again := UserTree(tree, home, ())).digest == seen[0]
    assert "files" not in vars(again)
    file.write_text("two")
    os.utime(file, (1, 1))  # The same size and the same time.
    seen.append(judged())
    (tmp_path / "outside").write_text("three")
    seen.append(judged())
    file.chmod(0o755)
    assert len({*seen, judged()}) == 4


def test_jobs_follow_the_limits_of_the_control_group(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "sysconf", lambda _: 2**20)
    (tmp_path / "cgroup").write_text("0::/a/b\n")
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/b/cpu.max").write_text("max 100000\n")
    assert default_jobs(tmp_path, tmp_path) == 64
    (tmp_path / "a/cpu.max").write_text("550000 100000\n")
    assert default_jobs(tmp_path, tmp_path) == 6
    (tmp_path / "memory.max").write_text(f"{4 * 2**30}\n")
    assert default_jobs(tmp_path, tmp_path) == 2
