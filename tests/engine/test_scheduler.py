import hashlib
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tasks.builders.ninja import wheel
from tasks.engine.context import Run
from tasks.engine.errors import Failed, Missing
from tasks.engine.explain import explain
from tasks.engine.scheduler import execute, forecast
from tasks.engine.step import OUT, Command, Step


def shell(name, script, *needs, **keywords):
    argv = ("sh", "-c", script, "sh", OUT, *(need.folder for need in needs))
    return Step(name, "host", {}, needs=needs, commands=(Command(argv),), **keywords)


def statuses(outcomes):
    return {name: outcome.status for name, outcome in outcomes.items()}


def test_a_step_reads_what_it_needs_and_is_built_once(build, run):
    first = shell("first", 'echo one > "$1/text"')
    second = shell("second", 'cat "$2/text" "$2/text" > "$1/text"', first)
    assert statuses(build(second)) == {"first": "built", "second": "built"}
    assert (run.store.result(second) / "text").read_text() == "one\none\n"
    assert statuses(build(second)) == {"first": "cached", "second": "cached"}
    assert not any(run.home.work.iterdir())


def test_what_only_a_cached_step_needs_is_not_built(build, run):
    first = shell("first", "true")
    second = shell("second", "true", first)
    build(second)
    run.store.result(first).rmdir()
    assert statuses(build(second)) == {"first": "skipped", "second": "cached"}


def test_a_failure_stops_only_its_dependants(build):
    bad = shell("bad", "echo noise; echo 'x.c:1: error: first'; echo 'error: second'; exit 4")
    outcomes = build(shell("after", "true", bad), shell("other", "true"))
    assert statuses(outcomes) == {"bad": "failed", "after": "skipped", "other": "built"}
    message = str(outcomes["bad"].error)
    assert message.startswith("sh exited with status 4:\nx.c:1: error: first\nLog: ")


def test_a_failed_step_continues_in_its_folder_but_not_with_its_half_result(build, run):
    step = shell("s", 'test -e tried && exit; touch tried "$1/half"; exit 1')
    assert statuses(build(step)) == {"s": "failed"}
    assert statuses(build(step)) == {"s": "built"}
    assert not any(run.store.result(step).iterdir())


def test_nothing_is_stored_without_its_outputs_and_its_check(build, run):
    def refuse(_):
        raise Failed("bad binary")

    outcomes = build(shell("a", "true", outputs=("lib/x.so",)), shell("b", "true", check=refuse))
    assert "did not produce lib/x.so" in str(outcomes["a"].error)
    assert str(outcomes["b"].error) == "bad binary"
    assert not any(run.home.store.iterdir())


@pytest.mark.parametrize("damage", ["echo two > text", ": > text", "rm text", ": > ../entry.json"])
def test_a_damaged_entry_is_built_again(build, run, damage):
    step = shell("s", 'echo one > "$1/text"')
    build(step)
    run.runner.run(Command(("sh", "-c", f"sleep 0.02; {damage}"), str(run.store.result(step))))
    assert statuses(build(step)) == {"s": "built"}
    assert (run.store.result(step) / "text").read_text() == "one\n"


def test_an_entry_of_format_1_still_opens(run):
    step = Step("s", "host", {"pin": "1"})
    key = "8923f050e4c76ec38f29e31764a7f32b82a2d6047efa67045f071d6a887e3906"
    folder = run.home.store / f"s-host-{key[:32]}"
    (folder / "files/empty").mkdir(parents=True)
    (folder / "files/a").write_text("")
    (folder / "files/b").symlink_to("a")
    sha256 = hashlib.sha256().hexdigest()
    file = {"sha256": sha256, "size": 0, "mtime": 1, "mode": 0o644}
    files = {"a": file, "b": {"link": "a"}, "empty": {"folder": True}}
    record = {"format": 1, "name": "s", "abi": "host", "key": key, "facts": {"pin": "1"}}
    record |= {"shareable": True, "notes": ["a note"], "files": files}
    (folder / "entry.json").write_text(json.dumps(record))
    assert run.store.find(step).notes == ["a note"]


def test_runs_that_share_a_home_build_a_step_once(home, tmp_path):
    step = shell("s", f"echo x >> {tmp_path}/count; sleep 0.2")

    def one_run(_):
        run = Run(home, 1)
        execute(run, outcomes := forecast(run, [step]))
        return outcomes[0].status

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(one_run, range(4))) == ["built", "cached", "cached", "cached"]
    assert (tmp_path / "count").read_text() == "x\n"


def test_one_budget_covers_all_steps(build, run):
    running, most, lock, real = set(), [0], threading.Lock(), run.runner.run

    def counting(command, inherit, **_):
        with lock:
            running.add(id(command))
            most[0] = max(most[0], len(running))
        result = real(command, inherit)
        running.remove(id(command))
        return result

    def action(context):
        context.each("sleeping", context.run, [Command(("sleep", "0.05"))] * 4)

    run.runner.run = counting
    build(*(Step(name, None, {}, action) for name in "abc"))
    assert most == [run.jobs]


def test_make_and_ninja_take_their_jobs_from_the_same_budget(build, run, tmp_path):
    """Each job notes how many are running."""
    Path("running").mkdir()
    job = "mkdir running/NAME; sleep 0.2; ls running | wc -l >> seen; rmdir running/NAME"
    Path("Makefile").write_text("all: a b c\na b c:\n\t" + job.replace("NAME", "$@"))
    edges = "".join(f"build {name}: job\n" for name in "xyz")
    Path("build.ninja").write_text(f"rule job\n  command = {job.replace('NAME', '$out')}\n{edges}")

    def most_at_once(*programs):
        def step(program):
            command = Command((program,), str(tmp_path))
            return Step(
                Path(program).name, None, {"with": str(programs)}, lambda c: c.run_parallel(command)
            )

        Path("seen").write_text("")
        assert set(statuses(build(*map(step, programs))).values()) == {"built"}
        return max(map(int, Path("seen").read_text().split()))

    ninja = f"{wheel('ninja').at}/bin/ninja"
    assert [most_at_once("make"), most_at_once(ninja), most_at_once("make", ninja)] == [
        run.jobs
    ] * 3


def test_a_commands_output_is_in_the_log_while_it_runs(context):
    waiting = (
        'echo "first line"; until grep -q "^first line" "$0"; do sleep 0.05; done; printf last'
    )
    context.run(Command(("timeout", "60", "sh", "-c", waiting, str(context.log_file))))
    assert "\nfirst line\nlast\n" in context.log_file.read_text()


def test_a_child_inherits_only_a_short_list(context, monkeypatch):
    monkeypatch.setenv("CXXFLAGS", "-O0")
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    command = Command(("env",), env={"PATH": "/first", "OWN": "a b"})
    found = dict(line.split("=", 1) for line in context.run(command).text.splitlines())
    assert found.keys() - {"TMPDIR"} == {"HOME", "LC_ALL", "OWN", "PATH"}
    assert found["PATH"].startswith("/first:")
    assert "https_proxy=" in context.run(command, network=True).text


def test_a_missing_program_and_a_killed_one_are_named(context):
    with pytest.raises(Missing, match="Cannot run no-such-program"):
        context.run(Command(("no-such-program",)))
    with pytest.raises(Failed, match="lack of memory"):
        context.run(Command((sys.executable, "-c", "import os; os.kill(os.getpid(), 9)")))


def test_explain_names_the_input_that_changed(build, home):
    def step(pin, option):
        source = Step("source", None, {"pin": pin})
        return Step("s", None, {}, needs=(source,), commands=(Command(("true", "x", option)),))

    assert explain(home, step("1", "a=0")) == ["it has not been built here before"]
    build(step("1", "a=0"))
    assert explain(home, step("1", "a=1")) == ["command 1 changed: a=0 -> a=1"]
    [reason] = explain(home, step("2", "a=0"))
    assert reason.startswith("source changed: ")
