import json
from pathlib import Path

import pytest

from tasks.engine.errors import BadRequest
from tasks.recipes import acl
from tasks.recipes.acl_options import AclOptions
from tasks.recipes.request import Request

GUIDE = """arch=arm64-v8a os=android toolchain_prefix=llvm- compiler_prefix=aarch64-linux-android30-
    neon=1 opencl=1 embed_kernels=1 extra_cxx_flags=-fPIC benchmark_tests=0 validation_tests=0"""
CONFIG = {"operators": ["Softmax", "Add"], "data_types": ["fp32"], "data_layouts": ["NHWC"]}


def step(abi="arm64-v8a", **options):
    [only] = acl.plan(Request(abi=[abi]), AclOptions(**options))
    return only


def settings(**keywords):
    return dict(word.split("=", 1) for word in step(**keywords).commands[0].argv[1:])


def test_the_default_is_the_guides_command_with_large_pages():
    assert set(GUIDE.split()) <= set(step().commands[0].argv)
    assert "-Wl,-z,max-page-size=16384" in settings()["extra_link_flags"]
    assert settings()["Werror"] == "0"


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"abi": "armeabi-v7a"}, "arch=armv7a compiler_prefix=armv7a-linux-androideabi30- neon=1"),
        ({"abi": "x86"}, "arch=x86_32 estate=32 compiler_prefix=i686-linux-android30- neon=0"),
        ({"abi": "x86_64"}, "arch=x86_64 neon=0 os=android"),
        ({"abi": "linux-aarch64"}, "arch=arm64-v8a os=linux"),
        ({"arch": "armv8.2-a", "multi_isa": True}, "arch=armv8.2-a multi_isa=1"),
        ({"opencl": False}, "opencl=0 embed_kernels=0"),
        ({"compress_kernels": True}, "compress_kernels=1 embed_kernels=1"),
        ({"data_types": ["FP32, fp16"]}, "data_type_support=fp16,fp32"),
        ({"data_layouts": ["nhwc"]}, "data_layout_support=nhwc"),
        ({"high_priority": True}, "high_priority=1"),
        ({"build_type": "Debug"}, "debug=1"),
        ({"option": ["asserts=1", "Werror=1"]}, "asserts=1 Werror=1"),
    ],
)
def test_flags_become_scons_options(keywords, expected):
    assert settings(**keywords).items() >= {tuple(word.split("=")) for word in expected.split()}


def test_extra_flags_add_to_ours():
    assert settings(option=["extra_cxx_flags=-DX=1"])["extra_cxx_flags"] == "-fPIC -DX=1"


def test_operators_alone_keep_every_type_and_layout():
    assert json.loads(settings(operators=["Conv2d"])["build_config"]) == {
        "operators": ["Conv2d"],
        "data_types": ["all"],
        "data_layouts": ["all"],
    }


def test_a_build_config_counts_by_its_meaning():
    Path("a.json").write_text(json.dumps(CONFIG, indent=2), encoding="utf-8-sig", newline="\r\n")
    flags = step(operators=["Add,Softmax"], data_types=["fp32"], data_layouts=["nhwc"])
    assert step(build_config="a.json").key == flags.key


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(CONFIG | {"data_types": ["NHWC"]}), "nhwc is among the data_types, but is one"),
        (json.dumps(CONFIG | {"operator": []}), "Did you mean 'operators'"),
        (json.dumps(CONFIG | {"operators": "Add"}), "operators must list names"),
        (json.dumps({"operators": ["Add"]}), "data_types must list names"),
        ('{"operators": [], "operators": []}', "given twice"),
        ('{"operators": ["Add",]}', "line 1 column"),
        ("[]", "Expected an object"),
        ("[" * 10**5, "recursion"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_build_config_is_refused(text, message):
    Path("a.json").write_text(text)
    with pytest.raises(BadRequest, match=f"In a.json: .*{message}"):
        step(build_config="a.json")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"abi": "mips"}, "ACL cannot be built for mips"),
        ({"abi": "arm64"}, "Did you mean 'arm64-v8a'"),
        ({"arch": "armv7a"}, "Unknown --arch for arm64-v8a"),
        ({"abi": "x86", "opencl": False}, "no backend"),
        ({"abi": "armeabi-v7a", "multi_isa": True}, "needs a 64-bit Arm ABI"),
        ({"multi_isa": True, "data_types": ["fp32"]}, "needs fp16"),
        ({"abi": "linux-aarch64", "compress_kernels": True}, "needs an Android ABI"),
        ({"compress_kernels": True, "embed_kernels": False}, "embedded OpenCL kernels"),
        ({"data_types": ["nhwc"]}, "is one of the data_layouts"),
        ({"data_types": ["fp64"]}, "Unknown value among the data_types"),
        ({"operators": ["Add"], "graph": True}, "need every operator"),
        ({"high_priority": True, "examples": True}, "need every operator"),
        ({"high_priority": True, "data_types": ["fp32"]}, "chooses the operators"),
        ({"build_config": "absent.json"}, "Cannot read the build config absent.json"),
        ({"build_config": "a.json", "operators": ["Add"]}, "Give --build-config, or"),
        ({"build_type": "fast"}, "Valid: debug, release"),
        ({"option": ["exceptions=no"]}, "need --no-opencl"),
        ({"option": ["neon=0"]}, "Use --no-neon"),
        ({"option": ["asserts"]}, "takes KEY=VALUE"),
        ({"option": ["-j=4"]}, "takes KEY=VALUE"),
        ({"option": ["asserts=1", "asserts=0"]}, "twice"),
        ({"option": ["extra_cxx_flags=-DX='a"]}, "quot"),
    ],
)
def test_what_acl_would_reject_ignore_or_crash_on_is_refused(keywords, message):
    with pytest.raises(BadRequest, match=message):
        step(**keywords)


def test_the_key_holds_no_path_and_follows_each_choice(monkeypatch):
    key = step().key
    monkeypatch.setenv("NDKILN_HOME", "/another/home")
    assert step().key == key
    requests = [Request(**{k: v}) for k, v in {"api": "29", "ndk": "r26b", "plain": True}.items()]
    others = [acl.plan(request, AclOptions())[0] for request in (*requests, Request("26.01"))]
    others += [step(graph=True), step(neon=False), step(abi="x86")]
    assert len({key, *(other.key for other in others)}) == 8
