"""Times a run with nothing to do on a user's copy of TensorFlow, against `git status` on it."""

import shutil
import time

from tasks.engine.files import SETTLED_NS
from tasks.engine.step import Command

from .timing import REQUEST, Bench


def bench(timed: Bench) -> None:
    timed.provide([source := REQUEST.step("tensorflow"), REQUEST.step("flatbuffers")])
    tree = timed.run.home.root.with_name("tensorflow")
    shutil.copytree(timed.run.store.result(source), tree, symlinks=True)
    time.sleep(SETTLED_NS / 1e9)
    git = ("git", "-c", "user.name=bench", "-c", "user.email=", "-c", "gc.auto=0")
    for words in (("init",), ("add", "--all", "--force"), ("commit", "--message", "All")):
        timed.measure(Command((*git, *words), str(tree)))
    timed.figures["files"] = sum(
        not path.is_dir() for path in timed.run.store.result(source).rglob("*")
    )
    # The two builds share --out, so each must export again and neither is answered from a record.
    work = {
        "git status": [Command(("git", "status"), str(tree))],
        "ndkiln, --source": [timed.invoke("build.tflite-schema", "--source", f"tensorflow={tree}")],
        "ndkiln, the pin": [timed.invoke("build.tflite-schema")],
    }
    for [command] in work.values():
        timed.measure(command)
    timed.repeat(work, rounds=15)
    beyond = timed.timings["ndkiln, --source"].seconds - timed.timings["ndkiln, the pin"].seconds
    timed.figures["seconds beyond start-up"] = round(beyond, 3)
