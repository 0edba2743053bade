"""The workflows that test ndkiln, its libraries on devices, and its pins."""

from ..sources.pins import Pins
from . import parts
from .parts import ON_MAIN, Yaml, expression, job, run, use, workflow

# The others need Linux's namespaces, or build for Linux.
PORTABLE_TESTS = "tests/engine tests/sources tests/recipes/test_acl_build.py"
CHAIN = "--parser --delegate"
DEBIAN = f"python:{parts.PYTHON}-bookworm"
"""An image of Debian 12, whose clang is that of NDK r25."""
CONDA = "/usr/share/miniconda"


def tests() -> Yaml:
    start = [parts.checkout(), parts.python()]
    llvm = ("brew install llvm lld", 'echo "$(brew --prefix llvm)/bin" >> "$GITHUB_PATH"')
    portable = f"ci/bootstrap nox -s lint tests -- {PORTABLE_TESTS}"
    # The test devices need Debian's adbd, and namespaces. The runner's conda fetches actionlint.
    container = {"image": DEBIAN, "options": "--privileged", "volumes": [f"{CONDA}:{CONDA}"]}
    tools = run(
        "Get LLVM and conda",
        "apt-get update",
        'apt-get install --yes --no-install-recommends "clang-$LLVM" "lld-$LLVM" "llvm-$LLVM"',
        f'echo {CONDA}/condabin >> "$GITHUB_PATH"',
    )
    jobs = {
        "linux": job(
            [parts.checkout(), tools, run("Test", ".ci/run")],
            minutes=30,
            each=[{"llvm": "14"}, {"llvm": "19"}],  # Those of NDK r25 and r28.
            env=parts.from_matrix("llvm"),
            container=container,
        ),
        "macos": job(
            [*start, run("Get LLVM", *llvm), run("Test", portable)], 30, runner="macos-26"
        ),
    }
    return workflow("Lint and tests", {**ON_MAIN, "pull_request": None}, jobs)


def devices() -> Yaml:
    rule = 'KERNEL=="kvm", GROUP="kvm", MODE="0666", OPTIONS+="static_node=kvm"'
    kvm = run(
        "Allow KVM",
        f"echo '{rule}' | sudo tee /etc/udev/rules.d/99-kvm.rules",
        "sudo udevadm control --reload-rules",
        "sudo udevadm trigger --name-match=kvm",
    )
    test = "invoke device.test-armnn --no-opencl --junit results.xml"
    emulator = {"api-level": 30, "arch": "x86_64", "script": f"{test} --abi x86_64"}
    on_emulator = [
        kvm,
        run("Build", f"invoke build.sample-backend --abi x86_64 --no-opencl --tests {CHAIN}"),
        use("android-emulator-runner", emulator),
    ]
    natively = [run("Test", f"{test} --device qemu")]

    def testing(name: str, steps: list[Yaml], runner: str) -> Yaml:
        results = parts.upload(f"results-{name}", "results.xml", if_=expression("!cancelled()"))
        return job([*parts.set_up(), *steps, results], 180, runner=runner)

    jobs = {
        "emulator": testing("emulator", on_emulator, parts.LINUX),
        "arm64": testing("arm64", natively, f"{parts.LINUX}-arm"),
    }
    return workflow("Arm NN's tests", {**ON_MAIN, "workflow_dispatch": None}, jobs)


def hexagon() -> Yaml:
    """No pull request starts it, since a fork's would run on the owner's machine."""
    steps = [parts.checkout(), parts.bootstrap(), run("Build", "nox -s hexagon_matrix")]
    enabled = "vars.NDKILN_HEXAGON_RUNNER == 'true'"
    jobs = {"matrix": job(steps, 180, runner=["self-hosted", "linux", "x64"], if_=enabled)}
    return workflow("Hexagon matrix", {**ON_MAIN, "workflow_dispatch": None}, jobs)


def pins(known: Pins) -> Yaml:
    def is_debian(profile: str) -> bool:
        return "ndk" not in known.profiles[profile]

    check = run(
        "Check",
        'invoke fetch.all --profile "$PROFILE" --to mirror',
        'invoke pins.outdated --profile "$PROFILE" | sed "s/^/    /" >> "$GITHUB_STEP_SUMMARY"',
    )
    # The summary gets the verdicts, and for each pin without a mark the line to add.
    audit = run(
        "Audit",
        f'invoke audit armnn --needs {CHAIN} --tests --tools --profile "$PROFILE" --abi "$ABI"'
        " | tee audit.txt",
        'sed "s/^/    /" audit.txt >> "$GITHUB_STEP_SUMMARY"',
    )
    in_debian = [parts.checkout(), parts.bootstrap()]
    upstream = [{"profile": n, "abi": "arm64-v8a"} for n in known.profiles if not is_debian(n)]
    debian = [{"profile": n, "abi": "linux-aarch64"} for n in known.profiles if is_debian(n)]
    env = parts.from_matrix("profile", "abi")
    jobs = {
        "check": job([*parts.set_up(), check], 60, upstream, env=env),
        "audit": job([*parts.set_up(), audit], 240, upstream, env=env),
        "debian": job([*in_debian, check, audit], 240, debian, env=env, container=DEBIAN),
    }
    paths = {"paths": ["versions.toml"]}
    on = {
        "schedule": [{"cron": "17 4 * * 1"}],
        "push": ON_MAIN["push"] | paths,
        "pull_request": paths,
        "workflow_dispatch": None,
    }
    return workflow("Pins", on, jobs)
