"""What stock CMake and Ninja build, ndkiln builds, and builds again after any edit."""

import subprocess
import sys
from pathlib import Path

import pytest

from ..greeter import HEAD, write_files, write_recipe

LIBRARY = "add_library(greeter SHARED g.cpp)\n"
RETURNS = 'extern "C" int value() { return VALUE; }'
FROM_OTHER = 'extern "C" int other();\nextern "C" int value() { return other(); }'
OTHER = "int other(void) { return 7; }"
WITH_HEADER = '#include "v.h"\n' + RETURNS
GENERATED = "target_include_directories(greeter PRIVATE ${CMAKE_BINARY_DIR} include)\n"

# In each, value() returns 7.
PROJECTS = {
    "a generator that it builds, and that opens a path from a macro": {
        "CMakeLists.txt": LIBRARY
        + GENERATED
        + """add_executable(gen gen.c)
        target_compile_definitions(gen PRIVATE "DATA=\\"${CMAKE_SOURCE_DIR}/n.txt\\"")
        add_custom_command(OUTPUT v.h COMMAND gen > ${CMAKE_BINARY_DIR}/v.h WORKING_DIRECTORY /)
        target_sources(greeter PRIVATE v.h)""",
        "gen.c": '#include <stdio.h>\nint main() { printf("#define VALUE %c\\n", '
        'fgetc(fopen(DATA, "r"))); }',
        "n.txt": "7",
        "g.cpp": WITH_HEADER,
    },
    "objects in a command and in a link": {
        "CMakeLists.txt": """add_library(parts OBJECT other.c)
        add_custom_command(OUTPUT all.o COMMAND cp $<TARGET_OBJECTS:parts> all.o DEPENDS parts
          $<TARGET_OBJECTS:parts>)
        add_library(greeter SHARED g.cpp all.o)""",
        "other.c": OTHER,
        "g.cpp": FROM_OTHER,
    },
    "its own precompiled header": {
        "CMakeLists.txt": LIBRARY + "target_precompile_headers(greeter PRIVATE v.h)",
        "v.h": "#define VALUE 7",
        "g.cpp": RETURNS,
    },
    "assembly and a linker script": {
        "CMakeLists.txt": """enable_language(ASM)
        add_library(greeter SHARED g.cpp n.s)
        target_link_options(greeter PRIVATE ${CMAKE_SOURCE_DIR}/names.ld)""",
        "n.s": '.data\n.globl seven\n.hidden seven\nseven: .long 7\n.section .note.GNU-stack,""',
        "names.ld": "HIDDEN(number = seven);",
        "g.cpp": 'extern "C" int number;\nextern "C" int value() { return number; }',
    },
    "a flag that the shell works out": {
        "CMakeLists.txt": 'set(CMAKE_CXX_FLAGS "-DVALUE=`expr 3 + 4`")\n' + LIBRARY,
        "g.cpp": RETURNS,
    },
    "a comment of two lines, a launcher, and a wide space in a name": {
        "CMakeLists.txt": """set(CMAKE_C_COMPILER_LAUNCHER env A=1)
        add_custom_command(OUTPUT v.h COMMAND touch v.h COMMENT "one\\ntwo")
        add_library(greeter SHARED "g\u3000.cpp" other.c v.h)""",
        "other.c": OTHER,
        "g\u3000.cpp": FROM_OTHER,
    },
    "response files": {
        "CMakeLists.txt": "set(CMAKE_NINJA_FORCE_RESPONSE_FILE ON)\nadd_definitions(-DVALUE=7)\n"
        + LIBRARY,
        "g.cpp": RETURNS,
    },
    "an offset into __FILE__": {
        "CMakeLists.txt": LIBRARY
        + """string(LENGTH "${CMAKE_SOURCE_DIR}/" size)
        target_compile_definitions(greeter PRIVATE SOURCE_PATH_SIZE=${size})""",
        "g.cpp": "#define VALUE __FILE__[SOURCE_PATH_SIZE] - 'g' + 7\n" + RETURNS,
    },
    "a command after the link that names an object which another library has too": {
        "CMakeLists.txt": """add_library(first SHARED other.c)
        add_library(greeter SHARED g.cpp other.c)
        set_target_properties(first greeter PROPERTIES DEFINE_SYMBOL "")
        add_dependencies(greeter first)
        foreach(name first greeter)
          add_custom_command(TARGET ${name} POST_BUILD COMMAND ls $<TARGET_OBJECTS:${name}>
            COMMAND_EXPAND_LISTS)
        endforeach()""",
        "other.c": OTHER,
        "g.cpp": FROM_OTHER,
    },
    "a custom target, which runs once, and make within it": {
        "CMakeLists.txt": LIBRARY
        + GENERATED
        + """add_custom_target(count make -f ${CMAKE_SOURCE_DIR}/count.mk)
        add_dependencies(greeter count)""",
        "count.mk": "all:\n\techo +7 >> v.h",
        "g.cpp": 'extern "C" int value() { return 0\n#include "v.h"\n; }',
    },
}
# Each is a project whose value() returns 1, and the edit after which it returns 2.
EDITS = {
    "a header that another branch generated": (
        {
            "CMakeLists.txt": "configure_file(v.in v.h)\n" + LIBRARY + GENERATED,
            "v.in": "#define VALUE 1",
        },
        {"CMakeLists.txt": LIBRARY + GENERATED, "v.in": None, "include/v.h": "#define VALUE 2"},
    ),
    "a file of any name that hides another": (
        {"g.cpp": '#include "Core"\n' + RETURNS, "include/Core": "#define VALUE 1"},
        {"Core": "#define VALUE 2"},
    ),
    "a file that is only asked for": (
        {"g.cpp": '#define VALUE 1 + MORE\n#if __has_include("on")\n#define MORE 1\n#else\n'
         "#define MORE 0\n#endif\n" + RETURNS},
        {"on": ""},
    ),
    "a file that the assembler reads": (
        {
            "CMakeLists.txt": LIBRARY + "target_include_directories(greeter PRIVATE .)",
            "g.cpp": 'asm(".data\\nbyte: .incbin \\"n.bin\\"\\n.text");\n'
            'extern "C" [[gnu::visibility("hidden")]] char byte;\n'
            "#define VALUE byte - 48\n" + RETURNS,
            "n.bin": "1",
        },
        {"n.bin": "2"},
    ),
    "a file that assembly includes": (
        {
            "CMakeLists.txt": "enable_language(ASM)\nadd_library(greeter SHARED g.cpp n.s)\n"
            + GENERATED,
            "n.s": '.data\n.globl n\n.hidden n\nn:\n.include "n.inc"\n.section .note.GNU-stack,""',
            "g.cpp": 'extern "C" int n;\n#define VALUE n\n' + RETURNS,
            "include/n.inc": ".long 1",
        },
        {"include/n.inc": ".long 2"},
    ),
    "a map of paths": (
        {
            "CMakeLists.txt": "add_compile_options(-fmacro-prefix-map=${CMAKE_SOURCE_DIR}=1)\n"
            + LIBRARY,
            "g.cpp": "#define VALUE __FILE__[0] - '0'\n" + RETURNS,
        },
        {
            "CMakeLists.txt": "add_compile_options(-fmacro-prefix-map=${CMAKE_SOURCE_DIR}=2)\n"
            + LIBRARY
        },
    ),
    "a linker script": (
        {
            "CMakeLists.txt": LIBRARY
            + "target_link_options(greeter PRIVATE ${CMAKE_SOURCE_DIR}/v.ld)",
            "g.cpp": 'extern "C" int one() { return 1; }\nextern "C" int two() { return 2; }',
            "v.ld": "value = one;",
        },
        {"v.ld": "value = two;"},
    ),
    "a script that gets its run bit, and a file that becomes a folder": (
        {
            "CMakeLists.txt": LIBRARY
            + """execute_process(COMMAND ${CMAKE_SOURCE_DIR}/n.sh RESULT_VARIABLE failed)
            target_compile_definitions(greeter PRIVATE VALUE=$<IF:$<STREQUAL:${failed},0>,2,1>)""",
            "g.cpp": RETURNS,
            "n.sh": "true",
            "docs": "",
        },
        {"n.sh": "#!/bin/sh\ntrue", "docs": None, "docs/a.md": ""},
    ),
}  # fmt: skip


@pytest.fixture
def value(invoke, pins, tmp_path):
    """Change the tree, build it, and call the library."""
    root = write_recipe(tmp_path / "project", pins)

    def value(files, *flags):
        if "CMakeLists.txt" in files:
            files = files | {"CMakeLists.txt": HEAD + files["CMakeLists.txt"]}
        write_files("tree", files)
        invoke("build.greeter", "--abi", "host", "--source", "greeter=tree", *flags, root=root)
        call = "import ctypes; print(ctypes.CDLL('out/host/greeter/lib/libgreeter.so').value())"
        return int(subprocess.check_output([sys.executable, "-c", call]))

    return value


@pytest.mark.parametrize("name", PROJECTS)
def test_it_builds_as_with_stock_cmake(value, name):
    assert value(PROJECTS[name]) == 7
    assert value({}, "--plain") == 7


@pytest.mark.parametrize("name", EDITS)
def test_no_edit_is_missed(value, name, with_ccache):
    before, edit = EDITS[name]
    assert value({"CMakeLists.txt": LIBRARY + GENERATED, "g.cpp": WITH_HEADER} | before) == 1
    assert value(edit) == 2


def test_a_file_that_nothing_names_and_an_equal_generated_one_compile_nothing(value, home):
    before, _ = EDITS["a header that another branch generated"]
    assert value(before | {"g.cpp": WITH_HEADER}) == 1
    assert value({".g.cpp.swp": "", "notes.txt": ""}) == 1
    [log] = home.logs.glob("greeter-*")
    assert " -c " not in log.read_text()


def test_a_header_is_one_file_under_the_names_that_links_give_it(value):
    write_files("tree", {"src/v.h": "#pragma once\nconst int VALUE = 7;", "include/other.h": ""})
    Path("tree/include/lib").symlink_to("../src")
    Path("tree/include/top").symlink_to("..")
    includes = "".join(f"#include <{folder}/v.h>\n" for folder in ("lib", "top/src"))
    assert value({"CMakeLists.txt": LIBRARY + GENERATED, "g.cpp": includes + RETURNS}) == 7


def test_a_generator_runs_again_over_a_file_that_is_checked_in(value):
    generator = """add_custom_command(OUTPUT ${CMAKE_SOURCE_DIR}/v.h
        COMMAND cp ${CMAKE_SOURCE_DIR}/v.in ${CMAKE_SOURCE_DIR}/v.h)
        add_library(greeter SHARED g.cpp v.h)"""
    files = {"v.in": "#define VALUE 2", "v.h": "#define VALUE 1", "g.cpp": WITH_HEADER}
    assert value({"CMakeLists.txt": generator, **files}) == 2
    assert [value({"notes.txt": text}) for text in "ab"] == [2, 2]
