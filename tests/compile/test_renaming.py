from dataclasses import replace

import pytest

from tasks.engine.errors import Failed

from .hazards import BASE, ONCE

TOGETHER, APART = [{"a.cpp", "b.cpp"}], [{"a.cpp"}, {"b.cpp"}]
STRICT = ("-Wall", "-Wextra", "-pedantic", "-Werror")
# Each is the text of both files, with NAME and NUMBER filled in.
CLASHES = {
    "a function": "static int own() { return NUMBER; }\nint NAME() { return own(); }",
    "a variable": "namespace { int n = NUMBER; }\nint NAME() { return n++; }",
    "overloads, and a template": """namespace x { namespace {
        template <class T> int own(T) { return NUMBER; } int own(int n) { return own<char>(n); } } }
        int NAME() { return x::own(0); }""",
    "a function's own variable": """static int own() { static int n; return n += NUMBER; }
        int NAME() { return own(); }""",
    "functions that tell their names": """
        static int one() { return sizeof __func__ + __FUNCTION__[2] + NUMBER; }
        template <class T> static int three() { return sizeof __func__ * sizeof(T); }
        int NAME() { return one() * three<char>() + [] { return sizeof __func__; }(); }""",
    "a header's macro that tells the name": """#include "say.h"
        static int own() { return LENGTH + NUMBER; }\nint NAME() { return own(); }""",
    "a local and a member of the same name": """namespace { struct NAME_s { int n = NUMBER; }; }
        static int n = 1;\nint NAME() { int m = n, n = NAME_s().n; return m * n; }""",
}
# With another name, each would compute something else.
SPELT = {
    "a string made from it": '#include "say.h"\nstatic int own = 1;\n'
    "int NAME() { return own + sizeof STRING(own); }",
    "a name pasted from it": '#include "say.h"\nstatic int own = 1;\n'
    "int NAME() { int own_x = 1; return own + PASTE(own, _x); }",
    "a macro's name pasted from it": '#include "say.h"\nstatic int own = 1;\n'
    "int NAME() { return own + PASTE(LEVEL_, own); }",
    "the pretty name": "static int own() { return sizeof __PRETTY_FUNCTION__; }\n"
    "int NAME() { return own(); }",
    "the name of a local class": """#include <string.h>\n#include <typeinfo>
        static int own() { struct S {}; return strlen(typeid(S).name()); }
        int NAME() { return own(); }""",
    "the caller's name": '#include "caller.h"\nstatic int own() { return caller(); }\n'
    "int NAME() { return own(); }",
    "a string made from __func__": '#include "say.h"\n'
    "static int own() { return sizeof STRING(__func__) + sizeof __func__; }\n"
    "int NAME() { return own(); }",
    "a conditional": "static int own = 1;\n"
    "int NAME() {\n#ifdef own\nreturn 2;\n#endif\nreturn own; }",
    "an attribute": """static int packed = 1;
        int NAME() { struct __attribute__((packed)) S { char c; int n; };
        return packed + sizeof(S); }""",
    "a header's template": """#include "base.h"\n#include "measure.h"
        static int size(Thing) { return NUMBER; }\nint NAME() { return measure(Thing{}); }""",
    "a header's overload": """#include "base.h"
        static int pick(char *) { return NUMBER; }\nint NAME() { return pick(0.5); }""",
}
HEADERS = {
    "base.h": BASE,
    "say.h": ONCE
    + "#define LENGTH __builtin_strlen(__func__)\n#define QUOTE(x) #x\n#define STRING(x) QUOTE(x)\n"
    "#define JOIN(x, y) x##y\n#define PASTE(x, y) JOIN(x, y)\n#define LEVEL_own 3",
    "caller.h": ONCE
    + "inline int caller(const char *s = __builtin_FUNCTION()) { return __builtin_strlen(s); }",
    "measure.h": ONCE
    + """template <class T> int size(T) { return 7; }
        template <class T> static int measure(T t) { return size(t); }""",
}


def twice(text):
    sources = {
        f"{name}.cpp": text.replace("NAME", name).replace("NUMBER", str(number))
        for number, name in enumerate("ab", 1)
    }
    return {**sources, **HEADERS}


@pytest.mark.parametrize("name", CLASHES)
def test_files_merge_though_their_own_names_clash(project, name):
    files = project(twice(CLASHES[name]), flags=STRICT)
    right = files.output(files.separate())
    assert files.groups() == TOGETHER
    assert files.output(files.planned()) == right
    assert "Compiling plainly" not in files.log
    assert "definitions of 2 files" in files.audit(files.planned())


@pytest.mark.parametrize("name", SPELT)
def test_a_name_whose_spelling_matters_stays(project, name):
    files = project(twice(SPELT[name]))
    assert files.groups() == APART
    assert not any(unit.macros for unit in files.planned())


def test_only_a_name_that_clashes_is_changed(project):
    text = "static int NAME_n = 1, n = 2;\nint NAME() { return NAME_n + n; }"
    macros = {macro for unit in project(twice(text)).planned() for macro in unit.macros}
    assert macros == {("./a.cpp", "n", "n_merged0"), ("./b.cpp", "n", "n_merged1")}


def test_a_files_own_function_no_longer_reaches_another(project):
    files = project(
        {
            "a.cpp": "static int pick(int) { return 2; }\nint a() { return pick(0); }",
            "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
            "base.h": BASE,
        }
    )
    assert files.groups() == TOGETHER
    assert files.output(files.planned()) == "2 1"


@pytest.mark.parametrize(
    "definition",
    [
        'namespace { extern "C" int n() { return 1; } }',
        "const volatile int n = 1;",
        "static int one = 1; const int &n = one;",
        "static int n(int) { return 1; } int n() { return n(0); }",
    ],
)
def test_a_name_that_the_linker_sees_stays(project, definition):
    files = project(
        {
            "a.cpp": definition + "\nint a() { return 1; }",
            "b.cpp": "int n();\nint b() { return 2; }",
        }
    )
    assert not any(unit.macros for unit in files.planned())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("int f() { return 1; }", "is renamed, but is not the file's own"),
        ("int f(); int g() { return f(); }", "is renamed, but is not the file's own"),
        ("int f = 1;", "is renamed, but is not the file's own"),
        ("static auto f() { return __func__; } auto g() { return f(); }", "f_merged0"),
    ],
)
def test_the_audit_sees_a_wrong_renaming(project, text, complaint):
    files = project(
        {"a.cpp": text, "b.cpp": "int b();", "main.cpp": "int main() {}"}, library="lib.a"
    )
    wrong = replace(files.lumped()[0], macros=(("./a.cpp", "f", "f_merged0"),))
    with pytest.raises(Failed, match=complaint):
        files.audit([wrong, *files.lumped()[1:]])
