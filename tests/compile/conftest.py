import subprocess

import pytest

from tasks.builders.graph import Compile, Link
from tasks.builders.links import graph_of
from tasks.builders.relative import relative
from tasks.compile.audit.run import Audit
from tasks.compile.build import planner
from tasks.compile.driver import Driver
from tasks.compile.units import Unit
from tasks.compile.unity.plan import plan_batches
from tasks.toolchains.needs import CLANG

MAIN = """
extern "C" int printf(const char *, ...);
int a(); int b();
int main() { int first = a(); printf("%d %d", first, b()); }
"""
DRIVER = (str(CLANG.find()), "--driver-mode=g++")


class Project:
    """A small C++ project whose program prints what a() and b() return.

    Its sources go into the program, or first into `library`.
    """

    def __init__(self, context, files, flags=(), library=None):
        self.context = context
        for name, text in {"main.cpp": MAIN, **files}.items():
            (context.work / name).parent.mkdir(parents=True, exist_ok=True)
            (context.work / name).write_text(text + "\n")
        compiler = (*DRIVER, "-std=c++17", "-O2", "-fPIC", "-I.", *flags)
        names = [name for name in files if name.endswith(".cpp") and name != "main.cpp"]
        self.sources = [Compile(compiler, f"./{name}", f"{name}.o") for name in names]
        self.main = Compile(DRIVER, "./main.cpp", "main.o")
        inputs, self.links = tuple(source.object for source in self.sources), []
        if library:
            tool = ("ar", "rcs") if library.endswith(".a") else (*DRIVER, "-shared", "-o")
            self.links.append(Link(library, ((*tool, library, *inputs),), inputs))
            inputs = (library,)
        argv = (*DRIVER, "-fuse-ld=lld", "-Wl,-rpath,$ORIGIN", "-o", "program", "main.o", *inputs)
        self.links.append(Link("program", (argv,), ("main.o", *inputs)))

    @property
    def graph(self):
        graph = graph_of({}, [*self.sources, self.main], self.links)
        return relative(self.context, graph, "-ffile-prefix-map")

    def planned(self):
        """The units of a unity build."""
        batches = plan_batches(self.context, self.graph, self.graph.compiles)
        return [unit for batch in batches for unit in batch]

    def separate(self):
        return [Unit((compilation,)) for compilation in self.graph.compiles]

    def lumped(self, count=None):
        """The units with the rules off: one for all sources, or for the first `count`."""
        merged = tuple(self.sources[:count])
        return [Unit(merged), *self.separate()[len(merged) :]]

    def groups(self):
        groups = ({m.source.removeprefix("./") for m in unit.members} for unit in self.planned())
        return sorted((group for group in groups if group != {"main.cpp"}), key=sorted)

    def build(self, units):
        """With these units, or with those of the mode of that name."""
        driver = Driver(self.context, self.graph)
        is_mode = isinstance(units, str)
        driver.build(planner(units) if is_mode else lambda *_: [units])
        return driver

    def output(self, units):
        self.build(units)
        return subprocess.check_output(self.context.work / "program", text=True)

    def audit(self, units, harmless=()):
        audit = Audit(self.context, harmless)
        return audit.compare(audit.separate_side(self.build("plain")), self.build(units))

    @property
    def log(self):
        return self.context.log_file.read_text()


@pytest.fixture
def project(context):
    return lambda files, **keywords: Project(context, files, **keywords)
