"""A stand-in for GitHub: it runs a workflow's own scripts, and keeps caches and artifacts."""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from ..conftest import ROOT


class Values(defaultdict):
    """As in an expression, where what is not there is empty."""

    def __init__(self, **values):
        super().__init__(Values, values)

    def __getattr__(self, name):
        return self[name]

    def __str__(self):
        return ""


class GitHub:
    def __init__(self, folder):
        self.folder = folder
        self.homes = []

    def run_workflow(self, workflow, event):
        shutil.rmtree(self.folder / "artifacts", ignore_errors=True)
        self.homes = []
        for number, job in enumerate(workflow["jobs"].values()):
            assert job.get("needs", []) == list(workflow["jobs"])[:number]
            for each in job["strategy"]["matrix"]["include"]:
                self.run_steps(job["steps"], job["env"], event, matrix=Values(**each))

    def run_steps(self, steps, env, event, **contexts):
        """Each job has a machine of its own. Return its workspace."""
        machine = self.folder / f"machine-{len(list(self.folder.glob('machine-*')))}"
        (work := machine / "work").mkdir(parents=True)
        for name in ("tasks", "tasks.py"):
            (work / name).symlink_to(ROOT / name)
        self.homes.append(machine / "home")
        contexts = Values(github=Values(event_name=event), format=str.format, **contexts)
        contexts.runner["temp"] = machine
        own = {"NDKILN_HOME": f"{machine}/home", "GITHUB_EVENT_NAME": event}
        own |= {f"GITHUB_{name}": f"{machine}/{name}" for name in ("OUTPUT", "STEP_SUMMARY")}
        own |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

        def evaluate(text):
            python = text.replace("&&", "and").replace("||", "or").replace("cache-hit", "hit")
            return eval(python, {}, contexts)

        def filled(table):
            expressions = re.compile(r"\$\{\{(.*?)\}\}(?!')")
            return {
                name: expressions.sub(lambda found: str(evaluate(found[1])), str(value))
                for name, value in table.items()
            }

        for step in steps:
            if step.get("name") in ("Set up", "Install") or not evaluate(step.get("if", "True")):
                continue
            outputs = contexts.steps[step.get("id")].outputs
            if "uses" in step:
                action = step["uses"].partition("@")[0].removeprefix("actions/")
                self._act(action, filled(step["with"]), work, outputs)
                continue
            (machine / "OUTPUT").write_text("")
            variables = os.environ | own | filled(env) | filled(step.get("env", {}))
            argv = ["bash", "-eo", "pipefail", "-c", step["run"]]
            subprocess.run(argv, cwd=work, env=variables, check=True)
            outputs.update(line.split("=") for line in (machine / "OUTPUT").read_text().split())
        return work

    def _act(self, action, given, work, outputs):
        path, cache = work / given.get("path", ""), self.folder / "caches" / given.get("key", "")
        artifacts = self.folder / "artifacts"
        if action == "cache/restore" and cache.exists():
            shutil.copytree(cache, path)
            outputs["hit"] = "true"
        elif action == "cache/save" and not cache.exists():
            shutil.copytree(path, cache)
        elif action == "upload-artifact":
            (target := artifacts / given["name"]).mkdir(parents=True)
            [found] = work.glob(given["path"])
            subprocess.run(
                ["cp", "-r", f"{found}/." if found.is_dir() else found, target], check=True
            )
        elif action == "download-artifact":
            for name in given["pattern"].strip("{}").split(","):
                shutil.copytree(artifacts / name, path, dirs_exist_ok=True)
