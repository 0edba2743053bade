import subprocess

import pytest

from tasks.builders.graph import Compile, Graph, Link, Unit
from tasks.builders.merge.plan import plan_units
from tasks.builders.native import build_units
from tasks.toolchains.needs import CLANG

MAIN = """
extern "C" int printf(const char *, ...);
int a(); int b();
int main() { int first = a(); printf("%d %d", first, b()); }
"""


class Project:
    """A small C++ project whose program prints what a() and b() return."""

    def __init__(self, context, files, flags=(), archive=False):
        self.context = context
        for name, text in {**files, "main.cpp": MAIN}.items():
            (context.work / name).parent.mkdir(exist_ok=True)
            (context.work / name).write_text(text + "\n")
        driver = (str(CLANG.find()), "--driver-mode=g++")
        compiler = (*driver, "-std=c++17", "-O2", "-I.", *flags)
        sources = [Compile(compiler, name, f"{name}.o") for name in files if name.endswith(".cpp")]
        main = Compile(driver, "main.cpp", "main.o")
        objects = tuple(source.object for source in sources)
        links = [Link("lib.a", (("ar", "rcs", "lib.a", *objects),), objects)] if archive else []
        inputs = ("main.o", *(["lib.a"] if archive else objects))
        links.append(Link("program", ((*driver, "-o", "program", *inputs),), inputs))
        self.graph = Graph({}, (*sources, main), tuple(links))

    def planned(self):
        return plan_units(self.context, self.graph)

    def separate(self):
        return [Unit((compilation,)) for compilation in self.graph.compiles]

    def lumped(self):
        """The units with the rules off."""
        return [Unit(self.graph.compiles[:-1]), Unit(self.graph.compiles[-1:])]

    def groups(self):
        groups = ({member.source for member in unit.members} for unit in self.planned())
        return sorted((group for group in groups if group != {"main.cpp"}), key=sorted)

    def output(self, units):
        build_units(self.context, self.graph, [units])
        return subprocess.check_output(self.context.work / "program", text=True)

    @property
    def log(self):
        return self.context.log_file.read_text()


@pytest.fixture
def project(context):
    return lambda files, **keywords: Project(context, files, **keywords)
