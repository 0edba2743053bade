from tasks.builders.manifest import read_manifest

TEXT = """\
workdir = /abs$ folder/
rule CUSTOM_COMMAND
  command = $COMMAND

build gen$ 1.h | ${workdir}gen$ 1.h: CUSTOM_COMMAND schema
  COMMAND = generate

build a$:b.o: CXX_COMPILER__x_Release /src/a$$.cpp || /abs$ folder/gen$ 1.h
  FLAGS = -O3

build libx.so: CXX_SHARED_LIBRARY_LINKER__x_Release a$:b.o other.o | libdep.a || order
  LINK_FLAGS = -s

build unused: phony
default unused
"""


def test_escapes_variables_and_kinds_of_input_are_read():
    generate, compilation, link = read_manifest(TEXT).needed_for(["libx.so"])
    assert generate.written == ("gen 1.h", "/abs folder/gen 1.h")
    assert compilation.inputs == ("/src/a$.cpp",)
    assert link.inputs == ("a:b.o", "other.o")
    assert (link.implicit, link.order_only) == (("libdep.a",), ("order",))


def test_what_is_written_reads_the_same():
    first = read_manifest(TEXT)
    second = read_manifest(first.head + "".join(edge.text for edge in first.edges))
    assert "command = $COMMAND" in second.head
    assert "default" not in second.head
    for one, other in zip(first.edges, second.edges, strict=True):
        assert (one.written, one.needs, one.bindings) == (
            other.written,
            other.needs,
            other.bindings,
        )
