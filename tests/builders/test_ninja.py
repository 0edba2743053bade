from tasks.builders.ninja import NinjaFile

TEXT = """\
build gen$ 1.h | /abs/gen$ 1.h: CUSTOM_COMMAND schema
  COMMAND = generate

build a$:b.o: CXX_COMPILER__x_Release /src/a$$.cpp || gen$ 1.h
  FLAGS = -O3

build libx.so: CXX_SHARED_LIBRARY_LINKER__x_Release a$:b.o other.o | libdep.a || order
  LINK_FLAGS = -s

build unused: phony
"""


def test_escapes_and_kinds_of_input_are_read():
    generate, compilation, link = NinjaFile(TEXT).needed_for(["libx.so"])
    assert generate.outputs == ("gen 1.h", "/abs/gen 1.h")
    assert (compilation.inputs, compilation.also_needs) == (("/src/a$.cpp",), ("gen 1.h",))
    assert (link.inputs, link.also_needs) == (("a:b.o", "other.o"), ("libdep.a", "order"))


def test_a_link_gets_other_inputs_and_keeps_the_rest():
    text = NinjaFile(TEXT).linking_only({"libx.so": ["merged/a b.o"]})
    assert "CXX_COMPILER" not in text
    assert "_Release merged/a$ b.o | libdep.a || order\n  LINK_FLAGS = -s\n" in text
    assert "COMMAND = generate" in text
