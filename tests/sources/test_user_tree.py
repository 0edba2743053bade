"""A build reads a snapshot of exactly what the key of a user's tree covers."""

import shutil
from pathlib import Path

import pytest

from tasks.engine import files, upkeep
from tasks.engine.errors import Failed
from tasks.engine.export import export
from tasks.engine.snapshot import snapshot
from tasks.engine.step import Step
from tasks.engine.store import describe_all
from tasks.sources.steps import user_source
from tasks.sources.user_tree import UserTree

from ..conftest import contents
from ..standins.ndk import write


@pytest.fixture
def tree(tmp_path):
    for name in ("a.c", "lib/b.c", "build.log"):
        write(tmp_path / "tree" / name, name)
    return tmp_path / "tree"


def copier(tree, home, before=lambda: None):
    """A step whose result is the tree as it saw it."""
    source = user_source("mine", tree, home, ())

    def action(context):
        before()
        shutil.copytree(
            context.place(source.folder), context.out, symlinks=True, dirs_exist_ok=True
        )

    return Step("copier", None, {}, action, (source,))


def test_a_build_sees_no_edit_that_is_made_while_it_runs(build, run, tree, home):
    expected = contents(tree)
    step = copier(tree, home, before=lambda: (tree / "a.c").write_text("other branch"))
    assert build(step)["copier"].status == "built"
    assert contents(run.store.result(step)) == expected != contents(tree)


def test_the_snapshot_follows_each_kind_of_edit(build, run, tree, home):
    edits = [
        lambda: (tree / "a.c").chmod(0o755),
        lambda: ((tree / "a.c").unlink(), write(tree / "a.c/inner.c", "")),
        lambda: (shutil.rmtree(tree / "lib"), write(tree / "lib", "a file")),
        lambda: (tree / "link").symlink_to("a.c"),
        lambda: (next(home.work.glob("*/files/lib")).write_text("spoilt"), write(tree / "c", "")),
    ]
    build(first := copier(tree, home))
    for edit in edits:
        edit()
        build(step := copier(tree, home))
        assert contents(run.store.result(step)) == contents(tree)
        assert step.lineage == first.lineage


def test_only_edits_are_copied_and_runs_do_not_share_a_snapshot(tree, home):
    with snapshot(home, "mine", UserTree(tree, home, ())) as first:
        before = (first / "lib/b.c").stat()
        (tree / "a.c").write_text("edited")
        with snapshot(home, "mine", UserTree(tree, home, ())) as second:
            assert [(f / "a.c").read_text() for f in (first, second)] == ["a.c", "edited"]
    with snapshot(home, "mine", UserTree(tree, home, ())) as third:
        assert (third / "a.c").read_text() == "edited"
        assert (third / "lib/b.c").stat().st_ctime_ns == before.st_ctime_ns
    for item in upkeep.items(home):
        upkeep.discard(home, item)
    assert not any(home.work.iterdir())


@pytest.mark.parametrize(("settled_ns", "text"), [(0, "build.log grows"), (10**12, "rewritten")])
def test_a_log_may_change_between_the_key_and_the_snapshot(
    tree, home, monkeypatch, settled_ns, text
):
    monkeypatch.setattr(files, "SETTLED_NS", settled_ns)
    covered = (seen := UserTree(tree, home, ())).files
    (tree / "build.log").write_text(text)
    with snapshot(home, "mine", seen) as copy:
        assert contents(copy) == covered


def test_a_file_that_is_gone_before_the_snapshot_is_named(tree, home, monkeypatch):
    monkeypatch.setattr(files, "SETTLED_NS", 0)
    seen = UserTree(tree, home, ())
    assert "a.c" in seen.files
    (tree / "a.c").unlink()
    with pytest.raises(Failed, match=r"a\.c changed while"), snapshot(home, "mine", seen):
        pass


@pytest.mark.parametrize("out", [".", "lib"])
def test_out_hides_only_what_was_exported(tree, home, out):
    write(Path("result/lib/libx.a"), "built")
    for folder in ("x86/mine", "vendored/x86/other"):
        export(Path("result"), describe_all(Path("result")), tree / out / folder)
    for name in ("x86/own.c", "x86/mine/lib/own.c"):
        write(tree / out / name, "")
    prefix = "" if out == "." else f"{out}/"
    expected = {"a.c", "lib/b.c", "build.log", f"{prefix}x86/own.c", f"{prefix}x86/mine/lib/own.c"}
    assert UserTree(tree, home, [tree / out]).files.keys() == expected
    # What was exported to another --out is the user's to build with.
    seen = UserTree(tree, home, [tree / out / "x86"]).files.keys()
    assert seen - expected == {f"{prefix}vendored/x86/other/lib/libx.a"}


def test_a_home_in_the_tree_hides_only_its_own_folders(tmp_path, home):
    for name in ("store/entry", "state/claims", "own.c"):
        write(home.root / name, "")
    assert list(UserTree(tmp_path, home, ()).files) == ["home/own.c"]


def test_a_dry_run_writes_nothing(invoke, ndk, acl_tree, home):
    invoke("build.acl", "--ndk", ndk, "--source", f"acl={acl_tree}", "--dry-run")
    assert not home.root.exists()
