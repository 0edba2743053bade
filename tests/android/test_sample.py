"""Small real builds for Android's triples, with the real libc++. test_chain.py has the whole."""

from pathlib import Path

import pytest

from tasks.engine.context import Context, Run
from tasks.recipes import acl, tflite
from tasks.recipes.acl_options import AclOptions
from tasks.recipes.request import Request
from tasks.toolchains.abis import ABIS

from ..greeter import HEAD, write_files, write_recipe
from ..recipes.test_acl_real import needs_debian
from ..standins.ndk import ANDROID
from .running import load_all

pytestmark = needs_debian
CLANGS = [14, pytest.param(19, marks=pytest.mark.slow)]
GREET = """#include <string>
std::string greet{number}(const std::string &name) {{ return name.substr({number}, name.npos); }}"""
OGG = """
[sources.greeter."1"]
debian = "libogg"
suite = "bookworm"
sha256 = "c4d91be36fc8e54deae7575241e03f4211eb102afb3fc0775fbbc1b740016705"
"""


@pytest.mark.parametrize("clang", CLANGS)
def test_the_manuals_example_loads_on_every_abi(invoke, pins, real_ndk, clang, tmp_path):
    project = f"{HEAD}add_library(greeter SHARED greet.cpp)"
    write_files("tree", {"CMakeLists.txt": project, "greet.cpp": GREET.format(number=1)})
    flags = ("--abi", "all", "--ndk", ndk := real_ndk(clang), "--source", "greeter=tree")
    invoke("build.greeter", *flags, root=write_recipe(tmp_path / "recipe", pins))
    for abi in ANDROID:
        invoke("verify", f"out/{abi}", "--abi", abi, "--api", "24")
        assert load_all(ndk, abi, f"out/{abi}/greeter/lib") == ["libc++_shared.so", "libgreeter.so"]


@pytest.mark.slow
@pytest.mark.parametrize("clang", CLANGS)
def test_libogg_loads_on_every_abi(invoke, pins, real_ndk, clang, tmp_path):
    recipe = write_recipe(tmp_path / "recipe", pins) / "tasks.py"
    text = recipe.read_text().replace("libgreeter.so", "libogg.so")
    recipe.write_text(text.replace('"LOUD"', '"BUILD_SHARED_LIBS"'))
    pins(f'profiles."24.02".greeter = "1"\n{OGG}')
    ndk = real_ndk(clang)
    invoke("build.greeter", "--loud", "--abi", "all", "--ndk", ndk, root=recipe.parent)
    for abi in ANDROID:
        invoke("verify", f"out/{abi}", "--abi", abi, "--api", "24")
        assert load_all(ndk, abi, f"out/{abi}/greeter/lib") == ["libogg.so"]


def test_the_audit_reads_the_names_of_libcxx(invoke, pins, real_ndk, tmp_path):
    files = {f"greet{number}.cpp": GREET.format(number=number) for number in range(4)}
    span = "#include <span>\nint size(std::span<int> all) { return all.size(); }"
    project = f"{HEAD}set(CMAKE_CXX_STANDARD 20)\nadd_library(greeter SHARED {' '.join(files)})"
    files["greet0.cpp"] += f"\n{span}"
    write_files("tree", {"CMakeLists.txt": project, **files})
    flags = ("--ndk", real_ndk(14), "--source", "greeter=tree")
    call = invoke("audit", "greeter", *flags, root=write_recipe(tmp_path / "recipe", pins))
    assert "No difference" in call.out + call.err


def compile_some(step, home, obtain, word):
    """Configure a step, and compile its sources whose paths have the word. Return their names."""
    for need in step.needs:
        obtain(need)
    run = Run(home, jobs=2)
    run.store.prepare(step)
    step.action.toolchain.prepare(context := Context(run, step))
    graph = step.action.configure(context)
    chosen = {c.source: c for c in graph.compiles if word in c.source}
    for compilation in chosen.values():
        command = graph.command(*compilation.compiler, "-fsyntax-only", compilation.source)
        context.run(command)
    return {Path(source).name for source in chosen}


@pytest.mark.parametrize("abi", ["x86_64", "armeabi-v7a"])
def test_acl_reads_the_cpu(real_ndk, shared_home, obtain, abi):
    request = Request(profile="debian", ndk=str(real_ndk(14)))
    step = acl.acl(request, AclOptions(operators=["Activation"]), ABIS[abi])
    assert "CpuInfo.cpp" in compile_some(step, shared_home, obtain, "cpuinfo/")


@pytest.mark.slow
def test_tflites_nnapi_compiles_with_debians_eigen(real_ndk, shared_home, obtain):
    step = tflite.tflite(Request(profile="debian", ndk=str(real_ndk(14))), ABIS["arm64-v8a"])
    assert "nnapi_implementation.cc" in compile_some(step, shared_home, obtain, "lite/nnapi/")
