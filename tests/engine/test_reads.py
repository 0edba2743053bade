"""A result holds only while the files of the machine that it rests on do."""

import os
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest

from tasks.engine import files, upkeep
from tasks.engine.context import Run
from tasks.engine.explain import explain
from tasks.engine.home import Home
from tasks.engine.named_paths import named_paths
from tasks.engine.scheduler import execute, forecast
from tasks.engine.step import WORK, Command, Step
from tasks.engine.tree import Tree

from ..standins.ndk import write
from .test_scheduler import shell, statuses


def edit_unseen(path, text):
    """Keep the file's size and time."""
    before = path.stat()
    time.sleep(0.02)  # For the clock of the file system.
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.fixture(autouse=True)
def settled(monkeypatch):
    """Statuses are trusted at once, as they are after two seconds."""
    monkeypatch.setattr(files, "SETTLED_NS", 0)


@pytest.fixture
def header(tmp_path):
    write(path := tmp_path / "usr/dep.h", "one")
    return path


def reader(header, *needs, meanwhile=lambda: None):
    def action(context):
        (context.out / "text").write_text(header.read_text())
        meanwhile()
        context.read_from_machine([header])

    return Step("reader", "host", {}, action, needs, outputs=("text",))


def user_of(step):
    return shell("user", 'cp "$2/text" "$1"', step, outputs=("text",))


def on_machine(name, goal, write=False):
    """The status and the text of the goal, in that home and with a shared store."""
    run = Run(Home(Path(name).absolute()), 2)
    run.share("shared", write=write)
    execute(run, outcomes := forecast(run, [goal]))
    return outcomes[-1].status, (run.store.result(goal) / "text").read_text()


def test_a_changed_file_voids_its_reader_and_what_was_built_from_that(build, run, header, home):
    user = user_of(first := reader(header))
    build(user)
    header.touch()
    assert statuses(build(user))["user"] == "cached"
    edit_unseen(header, "two")
    assert explain(home, user) == [f"{header}, which its build read, changed"]
    build(first)  # The reader is right again, under the same key.
    assert statuses(build(user)) == {"reader": "cached", "user": "built"}
    assert (run.store.result(user) / "text").read_text() == "two"
    header.unlink()
    assert run.store.find(user) is None


def test_a_shared_result_reaches_only_machines_with_the_same_files(header):
    user = user_of(reader(header))
    assert on_machine("a", user, write=True) == ("built", "one")
    assert on_machine("b", user) == ("cached", "one")
    edit_unseen(header, "two")
    assert on_machine("b", user) == ("built", "two")
    assert on_machine("c", user, write=True) == ("built", "two")
    assert on_machine("d", user) == ("cached", "two")


def test_files_of_a_toolchain_do_not_keep_machines_apart(header, tmp_path):
    def step(folder):
        tools = Step("tools", None, {}, at=folder, installed={"content": Tree(folder)})
        return reader(folder / header.name, tools)

    on_machine("a", step(header.parent), write=True)
    moved = header.parent.rename(tmp_path / "elsewhere")
    assert on_machine("b", step(moved)) == ("cached", "one")


@pytest.mark.parametrize("is_in_key", [False, True])
def test_what_changes_during_a_build_is_neither_kept_nor_shared(header, is_in_key):
    def step(meanwhile=lambda: None):
        installed = {"content": Tree(header.parent)} if is_in_key else {}
        tools = Step("tools", None, {}, at=Path("/tools"), installed=installed)
        return user_of(reader(header, tools, meanwhile=meanwhile))

    def there_and_back():
        edit_unseen(header, "two")
        edit_unseen(header, "one")

    on_machine("a", step(there_and_back), write=True)
    assert not Path("shared").exists()
    assert [on_machine("a", step())[0] for _ in range(2)] == ["built", "cached"]


def test_a_file_that_comes_and_goes_is_a_change(header):
    tree = Tree(header.parent)
    assert tree.stamp and tree.unchanged()
    time.sleep(0.02)  # For the clock of the file system.
    header.with_name("stdio.h").touch()
    header.with_name("stdio.h").unlink()
    assert not tree.unchanged()


def test_a_build_folder_is_dropped_once_a_file_that_it_read_differs(build, header):
    found = []

    def action(context):
        found.append((context.work / "object").exists())
        (context.work / "object").touch()
        context.read_from_machine([header])
        context.run(Command(("false",)))

    step = Step("s", None, {}, action)
    build(step)
    build(step)
    edit_unseen(header, "two")
    build(step)
    assert found == [False, True, False]


def test_outputs_are_in_the_key():
    step = shell("s", "true", outputs=("a",))
    assert step.key != replace(step, outputs=("a", "b")).key


@pytest.mark.parametrize(
    ("argument", "named"),
    [
        ("flags=-O2 -include @/dep.h -DX", ["dep.h"]),
        ("flags=-I@/inc -isystem@/my' 'inc", ["inc", "my inc"]),
        ('flags=-I"@/my inc"', ["my inc"]),
        ("flags=-Wl,--version-script=@/dep.h,-z,now", ["dep.h"]),
        ("flags=-DCONFIG='\"@/dep.h\"' -DCACHE='\"@/inc\"'", ["dep.h"]),
        ("-DROOTS:PATH=@/my inc;@/inc", ["my inc", "inc"]),
        ("flags=&@/more.rsp", ["more.rsp", "dep.h"]),
        ("flags=-Wl,-Map=@/dep.h -Wl,-rpath,@/inc -ffile-prefix-map=@/inc=.", []),
        ("flags=-Wl,-rpath,@/inc,-T,@/dep.h -Xlinker -rpath -Xlinker @/inc", ["dep.h"]),
        ("-DCMAKE_INSTALL_PREFIX=@/inc", []),
        (f"flags=-I{WORK}@/inc -I@/absent -DSEP=/ -o /dev/null", []),
    ],
)
def test_paths_are_found_in_settings(tmp_path, argument, named):
    for name in ("dep.h", "inc/a.h", "my inc/a.h"):
        write(tmp_path / name, "")
    write(tmp_path / "more.rsp", f"-include {tmp_path}/dep.h")
    found = named_paths([argument.replace("@", str(tmp_path)).replace("&", "@")])
    assert set(found) == {tmp_path / name for name in named}


def test_a_named_folder_is_keyed_by_content(header):
    def key():
        command = Command(("make", f"flags=-I{header.parent}"))
        return Step("s", None, {}, commands=(command,), outputs=("a",)).key

    keys = [key()]
    header.touch()
    assert key() == keys[0]
    edit_unseen(header, "two")
    keys.append(key())
    write(header.parent / "sub/new.inc", "")
    assert len({*keys, key()}) == 3


STORED = shell("stored", 'printf one > "$1/text"', outputs=("text",))


@pytest.mark.parametrize("damage", [edit_unseen, lambda path, _: path.with_name("new").touch()])
def test_an_edit_in_the_store_is_noticed(build, run, damage):
    build(STORED)
    assert statuses(build(STORED)) == {"stored": "cached"}
    damage(run.store.result(STORED) / "text", "two")
    assert statuses(build(STORED)) == {"stored": "built"}
    assert [path.read_text() for path in run.store.result(STORED).iterdir()] == ["one"]


def test_a_copied_store_is_read_once_and_not_built_again(build, home, monkeypatch):
    build(STORED)
    shutil.copytree(home.root, "restored", copy_function=shutil.copyfile)
    read, real = [], files.file_digest
    monkeypatch.setattr(files, "file_digest", lambda *words: read.append(words) or real(*words))
    assert [on_machine("restored", STORED) for _ in range(3)] == [("cached", "one")] * 3
    assert len(read) == 1


def test_a_pruned_result_leaves_nothing(build, home):
    build(STORED)
    assert len(list(home.store.glob("*/*"))) == 3
    for item in upkeep.items(home):
        upkeep.discard(home, item)
    assert not any(home.store.iterdir())
