"""Libraries in which merging the first two sources changes what the linker does, or the layout.

Each is the library's name, its files, and words of what the audit must say.
"""

from .hazards import ONCE

A, B = "int a() { return 1; }", "int b() { return 2; }"
PUTS = 'extern "C" int puts(const char *);\n'
MAIN = """extern "C" int printf(const char *, ...); int a(); int b();
int main() { int first = a(); printf("%d %d", first, b()); }\n"""

LINK_HAZARDS = {
    "an unused member's constructor function": (
        "lib.a",
        {
            "a.cpp": A,
            "x.cpp": PUTS + '[[gnu::constructor]] static void start() { puts("x"); }',
            "b.cpp": B,
        },
        "a.cpp brings the initialisers of ./x.cpp only when merged",
    ),
    "an initialiser that an unused member leads to": (
        "lib.a",
        {
            "a.cpp": A,
            "x.cpp": "int level();\nint report() { return level(); }",
            "log.cpp": PUTS + 'static int n = puts("log");\nint level() { return n; }',
            "b.cpp": B,
        },
        "a.cpp brings the initialisers of ./log.cpp only when merged",
    ),
    "an unused member's entry in a section": (
        "lib.a",
        {
            "a.cpp": A,
            "x.cpp": '[[gnu::used, gnu::retain, gnu::section("set")]] static const int n = 7;',
            "b.cpp": """[[gnu::used, gnu::retain, gnu::section("set")]] static const int n = 1;
                extern const int __start_set[], __stop_set[];
                int b() { return __stop_set - __start_set; }""",
        },
        "has in the section set only when merged",
    ),
    "a strong definition that displaces a weak default": (
        "lib.a",
        {
            "b.cpp": B,
            "x.cpp": "int speed() { return 400; }",
            "a.cpp": "[[gnu::weak]] int speed() { return 100; }\nint a() { return speed(); }",
        },
        "_Z5speedv can be replaced",
    ),
    "an optional function that comes along": (
        "lib.a",
        {
            "b.cpp": B,
            "x.cpp": "void plugin() {}",
            "a.cpp": "[[gnu::weak]] void plugin();\nint a() { return plugin != nullptr; }",
        },
        "_Z6pluginv can be replaced or is optional",
    ),
    "a function that the program overrides": (
        "lib.so",
        {
            "x.cpp": "int handler() { return 1; }",
            "a.cpp": "int handler();\nint a() { return handler(); }",
            "b.cpp": B,
            "main.cpp": MAIN + "int handler() { return 5; }",
        },
        "_Z7handlerv can be replaced",
    ),
    "a header's constant that counts its users": (
        "lib.so",
        {
            "a.cpp": '#include "id.h"\nint a() { return id; }',
            "b.cpp": '#include "id.h"\nint b() { return id; }',
            "id.h": ONCE
            + "inline int next() { static int n; return ++n; }\nconst int id = next();",
        },
        "runs less often",
    ),
    "a packed class": (
        "lib.so",
        {
            "a.cpp": '#include "wire.h"\n' + A,
            "x.cpp": '#include "setting.h"\nint get(const Setting &s) { return s.n; }',
            "b.cpp": '#include "setting.h"\nint b() { static Setting s{1, 2}; return get(s); }',
            "wire.h": ONCE + "#pragma pack(1)",
            "setting.h": ONCE + "struct Setting { char c; int n; };\nint get(const Setting &);",
        },
        "Setting is laid out as { i8, i32 } alone",
    ),
}
