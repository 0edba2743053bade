import pytest

from ci.lint_planning import faults


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("def plan(request):\n    return folder.is_dir() and open(name)", ["is_dir", "open"]),
        ("found = filter(Path.is_file, map(shutil.which, names))", ["is_file", "which"]),
        ("print(text); sys.stderr.write(text)", ["print", "stderr"]),
        ("def plan(request):\n    return machine.is_dir(folder)", []),
        ("def plan(request):\n    def build(context):\n        folder.glob('*')", []),
        ("# Not planning: a reason.\nopen(one)\nos.stat(other)", ["stat"]),
    ],
)
def test_planning_may_read_only_through_the_recording_module(source, names):
    assert [name for _, name in faults(source)] == names
