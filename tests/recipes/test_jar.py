"""Real Maven, on JOCL's and JOCLBlast's published poms and Java sources."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tasks.engine.files import file_digest
from tasks.engine.step import Step
from tasks.recipes import jar
from tasks.recipes.request import Request
from tasks.toolchains.abis import ABIS

from ..conftest import STANDINS
from .test_jocl import SEVEN

PROJECTS = {"jocl": ("jocl", "2.0.6"), "joclblast": ("jocl-blast", "1.5.2")}
PROGRAMS = Path(__file__).with_name("programs")
# What Java's os.arch says on such a device.
OS_ARCH = {
    "armeabi": "armv5tel",
    "armeabi-v7a": "armv7l",
    "arm64-v8a": "aarch64",
    "x86": "i686",
    "x86_64": "x86_64",
    "mips": "mips",
    "mips64": "mips64",
}


@pytest.fixture
def central(published):
    kinds = ("pom", "jar:sources")
    sources = (f"org.jocl:{a}:{version}:{k}" for a, version in PROJECTS.values() for k in kinds)
    return published("org.jocl:jocl:2.0.6:jar", *sources)


@pytest.fixture
def trees(central, tmp_path, home, shared_home):
    """The stand-ins' native code with the published Java, as values of --source."""
    home.downloads.mkdir(parents=True)
    (home.downloads / "maven").symlink_to(shared_home.downloads / "maven")
    for name, (artifact, version) in PROJECTS.items():
        tree = shutil.copytree(STANDINS / name, tmp_path / f"my {name}")
        shutil.copy(central / f"{artifact}-{version}.pom", tree / "pom.xml")
        sources = central / f"{artifact}-{version}-sources.jar"
        shutil.unpack_archive(sources, tree / "src/main/java", "zip")
        (tree / "nativeLibraries").mkdir()
        (tree / "nativeLibraries/libStale.so").touch()
    return [f"{name}={tmp_path}/my {name}" for name in PROJECTS]


def java(program, jars, *arguments):
    """Run with an empty temporary folder, from which the loader can reuse nothing."""
    shutil.rmtree("java", ignore_errors=True)
    Path("java").mkdir()
    options = (f"-Djava.io.tmpdir={Path('java').absolute()}", "-cp", ":".join(map(str, jars)))
    argv = ["java", *options, PROGRAMS / program, *arguments]
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout.split()


def libraries(path):
    return sorted(name for name in zipfile.ZipFile(path).namelist() if name.endswith(".so"))


def test_our_jar_runs_a_kernel_with_the_published_native(trees, central, build, run):
    def unpack(context):
        name = f"libJOCL_2_0_6-{'-'.join(ABIS['host'].jocl_platform)}.so"
        zipfile.ZipFile(central / "jocl-2.0.6.jar").extract(f"lib/{name}", context.out)
        shutil.copytree(context.out / "lib", context.out / "nativeLibraries")

    test = (STANDINS / "joclblast/src/test/java/LoadTest.java").read_text()
    Path("my jocl/src/test/java/LoadTest.java").write_text(test.replace("blast.CLBlast", "CL"))
    natives = {"jocl": [Step("jocl", "host", {}, unpack)]}
    step = jar.jars(Request(source=trees), "jocl-jar", natives, True, ())
    assert not build(step)["jocl-jar"].error
    assert "Tests run: 1, Failures: 0" in run.store.log(step).read_text()
    assert java("Square.java", [run.store.result(step) / "jocl-2.0.6.jar"]) == ["1", "4", "9", "16"]


def test_the_real_loader_asks_for_the_seven_names_that_we_made(standins, pins, trees, r16, invoke):
    flags = ("--abi", "all", "--ndk", r16, "--source", trees[0])
    assert "-DskipTests" in str(invoke("build.jocl-jar", *flags, "--json").step("jocl-jar"))
    ours = Path("out/jocl-jar/jocl-2.0.6.jar")
    asked = java("Names.java", [ours], *(OS_ARCH[abi] for abi in SEVEN))
    assert libraries(ours) == sorted(f"lib/{a}/{n}" for a, n in zip(SEVEN, asked, strict=True))
    assert sorted(invoke("verify", ours, "--json").json["abis"]) == sorted(SEVEN)
    assert "org/jocl/CL.java" in zipfile.ZipFile(ours.with_stem("jocl-2.0.6-sources")).namelist()
    assert "org/jocl/CL.html" in zipfile.ZipFile(ours.with_stem("jocl-2.0.6-javadoc")).namelist()


def test_blast_is_bundled_and_installed_only_when_asked(standins, trees, invoke, home, monkeypatch):
    repository = Path("mine").absolute()
    monkeypatch.setenv("MAVEN_OPTS", f"-Dmaven.repo.local={repository}")
    flags = ("--abi", "host", "--blast", *(f"--source={tree}" for tree in trees))
    invoke("build.jocl-jar", *flags)
    assert not repository.exists()
    [log] = home.logs.glob("jocl-jar-*")
    assert log.read_text().count("Running LoadTest") == 2

    assert invoke("build.jocl-jar", *flags, "--install", "--json").statuses["jocl-jar"] == "cached"
    shutil.rmtree(home.store)
    jars = [repository / f"org/jocl/{a}/{v}/{a}-{v}.jar" for a, v in PROJECTS.values()]
    assert "<version>2.0.6</version>" in jars[1].with_suffix(".pom").read_text()
    system, arch = ABIS["host"].jocl_platform
    assert libraries(jars[1]) == [
        f"lib/libJOCLBlast_1_5_2-{system}-{arch}.so",
        f"lib/{system}/{arch}/libclblast.so",
    ]
    assert java("Load.java", jars, "org.jocl.blast.CLBlast") == ["loaded"]


def test_blas_gets_a_jar_that_depends_on_our_jocl(standins, trees, central, invoke, tmp_path):
    tree = shutil.copytree(STANDINS / "joclblas", tmp_path / "joclblas")
    # Its pom is JOCLBlast's but for these three words. The JOCL that it names was never published.
    pom = (central / "jocl-blast-1.5.2.pom").read_text().replace(">jocl-blast<", ">jocl-blas<")
    pom = pom.replace(">1.5.2<", ">0.0.1-SNAPSHOT<").replace(">2.0.0<", ">0.2.0-RC01-SNAPSHOT<")
    (tree / "pom.xml").write_text(pom)
    sources = ("--source", trees[0], "--source", f"joclblas={tree}")
    invoke("build.jocl-jar", "--abi", "host", "--blas", "--no-tests", *sources)
    jars = [Path("out/jocl-jar", n) for n in ("jocl-2.0.6.jar", "jocl-blas-0.0.1-SNAPSHOT.jar")]
    assert java("Load.java", jars, "org.jocl.blas.CLBLAS") == ["loaded"]


def test_jocls_aar_has_classes_and_is_the_same_elsewhere(
    standins, trees, ndk, invoke, home, monkeypatch
):
    flags = ("jocl", "--profile", "24.02", "--ndk", ndk, "--source", trees[0])
    shutil.copytree(home.downloads, "josé's home/downloads", symlinks=True)
    digests = set()
    for folder in (home.root, "josé's home"):
        monkeypatch.setenv("NDKILN_HOME", str(folder))
        invoke("package.aar", *flags)
        digests.add(file_digest(aar := Path("out/jocl-aar/jocl-local.aar")))
    assert len(digests) == 1
    assert libraries(aar) == ["jni/arm64-v8a/libJOCL_2_0_6-android-arm64.so"]
    classes = zipfile.ZipFile(zipfile.ZipFile(aar).extract("classes.jar")).namelist()
    assert "org/jocl/CL.class" in classes
    assert not [name for name in classes if name.endswith(".so")]
