"""The action with which another repository gets a library."""

from .parts import MISSED, PRINT_KEY, PYTHON, Yaml, cached, expression, run, use

PROGRAMS = '"$RUNNER_TEMP/ndkiln/bin"'


def _call(flags: str) -> str:
    """xargs splits the words and honours quotes, but unlike a shell it expands nothing."""
    return f"""xargs sh -c '"$0" "$@" {flags}' {PROGRAMS}/ndkiln <<< "$COMMAND\""""


def action() -> Yaml:
    # A folder for each key, so that a restored one never holds what another command built.
    own = expression("format('{0}/ndkiln-{1}', runner.temp, steps.plan.outputs.key)")
    command = {"COMMAND": expression("inputs.command")}
    install = run(
        "Install",
        '"$PYTHON" -m venv "$RUNNER_TEMP/ndkiln"',
        f'{PROGRAMS}/pip install --quiet "$GITHUB_ACTION_PATH"',
        env={"PYTHON": expression("steps.python.outputs.python-path")},
    )
    plan = f'{_call("--dry-run --json")} | {PROGRAMS}/python {PRINT_KEY} >> "$GITHUB_OUTPUT"'
    steps = [
        use("setup-python", {"python-version": PYTHON, "update-environment": False}, id="python"),
        install,
        run("Plan", plan, id="plan", env=command),
        *cached(
            own,
            "ndkiln-out",
            [run("Build", _call('--out "$OWN"'), if_=MISSED, env={**command, "OWN": own})],
        ),
        run(
            "Copy",
            'mkdir -p -- "$OUT"',
            'cp -a -- "$OWN/." "$OUT"',
            env={"OWN": own, "OUT": expression("inputs.out")},
        ),
    ]
    return {
        "name": "ndkiln",
        "description": "Build an on-device ML library for Android, or take it from the cache",
        "inputs": {
            "command": {"description": "A task with its flags", "required": True},
            "out": {"description": "The folder for the results", "default": "ndkiln-out"},
        },
        "runs": {
            "using": "composite",
            "steps": [step | ({"shell": "bash"} if "run" in step else {}) for step in steps],
        },
    }
