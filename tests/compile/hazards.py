"""Pairs of sources that compile when merged, and then compute something else."""

ONCE = "#pragma once\n"
BASE = ONCE + "inline int pick(double) { return 1; }\nstruct Thing { int n; };\n"

HAZARDS = {
    "a function with the same types in another order": {
        "a.cpp": """namespace nn {
            int GetOffset(unsigned a, int b) { return 1; } }
            int a() { return nn::GetOffset(1u, 2); }""",
        "b.cpp": """int GetOffset(int a, unsigned b) { return 2; }
            namespace nn { int run() { return GetOffset(1, 2u); } }
            int b() { return nn::run(); }""",
    },
    "a macro that is mentioned only without another": {
        "a.cpp": '#include "fast.h"\nint a() { return 0; }',
        "b.cpp": "int b() {\n#ifndef ABSENT\nreturn sizeof(short);\n#endif\n}",
        "fast.h": ONCE + "#define short long",
    },
    "a better overload": {
        "a.cpp": "int pick(int) { return 2; }\nint a() { return pick(0); }",
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
        "base.h": BASE,
    },
    "a variable that hides another": {
        "a.cpp": "namespace n { int limit = 1; }\nint a() { return n::limit; }",
        "b.cpp": """int limit = 2;
            namespace n { int get() { return limit; } }\nint b() { return n::get(); }""",
    },
    "an enumerator that hides a constant": {
        "a.cpp": "namespace n { enum { limit = 1 }; }\nint a() { return n::limit; }",
        "b.cpp": """const int limit = 2;
            namespace n { int get() { return limit; } }\nint b() { return n::get(); }""",
    },
    "an alias that hides a type": {
        "a.cpp": "namespace n { using word = char; }\nint a() { return sizeof(n::word); }",
        "b.cpp": """typedef long word;
            namespace n { int get() { return sizeof(word); } }\nint b() { return n::get(); }""",
    },
    "a namespace that hides another": {
        "a.cpp": "namespace n::detail { const int x = 1; }\nint a() { return n::detail::x; }",
        "b.cpp": """namespace detail { const int x = 2; }
            namespace n { int get() { return detail::x; } }\nint b() { return n::get(); }""",
    },
    "a name that a function's own using-directive reaches": {
        "a.cpp": "namespace n::far { int x = 1; }\nint a() { return 0; }",
        "b.cpp": """int x = 2; namespace n::far {}
            namespace n { int get() { using namespace far; return x; } }
            int b() { return n::get(); }""",
    },
    "a name that a qualified definition reaches": {
        "a.cpp": "namespace n { int x = 1; }\nint a() { return 0; }",
        "b.cpp": '#include "n.h"\nint x = 2;\nint n::get() { return x; }\n'
        "int b() { return n::get(); }",
        "n.h": ONCE + "namespace n { int get(); }",
    },
    "a name that a macro declares": {
        "a.cpp": '#include "base.h"\nOVERLOAD(pi, ck)\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
        "base.h": BASE + "#define OVERLOAD(x, y) int x##y(int) { return 2; }",
    },
    "a name that a macro uses": {
        "a.cpp": "int pick(int) { return 2; }\nint a() { return 0; }",
        "b.cpp": '#include "base.h"\nint b() { return CALL(pi, ck); }',
        "base.h": BASE + "#define CALL(x, y) x##y(0)",
    },
    "a name that a header declares": {
        "a.cpp": '#include "more.h"\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
        "base.h": BASE,
        "more.h": ONCE + "inline int pick(int) { return 2; }",
    },
    "a name that a system header declares": {
        "a.cpp": "#include <math.h>\nint a() { return 0; }",
        "b.cpp": 'extern "C" int abs(int) noexcept;\nint b() { return 10 * abs(-1.5); }',
    },
    "a name that a template finds by its argument": {
        "a.cpp": '#include "base.h"\nint size(Thing) { return 2; }\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\nint b() { return measure(Thing{}); }',
        "base.h": BASE
        + """template <class T> int size(T) { return 1; }
            template <class T> static int measure(T t) { return size(t); }""",
    },
    "a using-declaration": {
        "a.cpp": '#include "base.h"\nusing other::pick;\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
        "base.h": BASE + "namespace other { inline int pick(int) { return 2; } }",
    },
    "a using-directive": {
        "a.cpp": '#include "base.h"\nusing namespace other;\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
        "base.h": BASE + "namespace other { inline int pick(int) { return 2; } }",
    },
    "a using-directive that comes late": {
        "a.cpp": '#include "base.h"\nusing namespace other;\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }\nusing namespace other;',
        "base.h": BASE + "namespace other { inline int pick(int) { return 2; } }",
    },
    "a using-directive in a header": {
        "a.cpp": '#include "more.h"\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
        "base.h": BASE + "namespace other { inline int pick(int) { return 2; } }",
        "more.h": ONCE + '#include "base.h"\nusing namespace other;',
    },
    "an operator": {
        "a.cpp": '#include "e.h"\nint operator|(E, E) { return 9; }\nint a() { return 0; }',
        "b.cpp": '#include "e.h"\nint b() { return X | Y; }',
        "e.h": ONCE + "enum E { X = 1, Y = 2 };",
    },
    "a specialisation": {
        "a.cpp": """#include "t.h"
            template <> struct Is<int> { enum { n = 2 }; };\nint a() { return 0; }""",
        "b.cpp": '#include "t.h"\nint b() { return Is<int>::n; }',
        "t.h": ONCE + "template <class T> struct Is { enum { n = 1 }; };",
    },
    "a specialisation for another name of a class": {
        "a.cpp": """#include "t.h"
            using Same = n::Thing; using Again = Same;
            template <> struct Is<Again> { enum { n = 2 }; };\nint a() { return 0; }""",
        "b.cpp": '#include "t.h"\nint b() { return Is<n::Thing>::n; }',
        "t.h": ONCE
        + "namespace n { struct Thing; } template <class T> struct Is { enum { n = 1 }; };",
    },
    "an overload for a member type that is named like a class": {
        "a.cpp": """struct Rare {}; struct Outer { using Rare = int; }; using Word = Outer::Rare;
            int pick(Word) { return 2; }\nint a() { return 0; }""",
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
        "base.h": BASE,
    },
    "a specialisation that becomes complete": {
        "a.cpp": '#include "t.h"\ntemplate <> struct Is<int> : Base {};\nint a() { return 0; }',
        "b.cpp": '#include "t.h"\nint b() { return kind((Is<int> *)0); }',
        "t.h": ONCE
        + """struct Base {}; template <class T> struct Is; template <> struct Is<int>;
            inline int kind(void *) { return 1; } inline int kind(Base *) { return 2; }""",
    },
    "a default argument": {
        "a.cpp": '#include "f.h"\nint f(int x, int y = 0) { return 2; }\nint a() { return 0; }',
        "b.cpp": '#include "f.h"\nint b() { return f(0); }',
        "f.h": ONCE + "int f(int, int);\ninline int f(double) { return 1; }",
    },
    "a macro of a source": {
        "a.cpp": "#define FAST\nint a() { return 0; }",
        "b.cpp": "int b() {\n#ifdef FAST\nreturn 2;\n#endif\nreturn 1; }",
    },
    "a macro of a header": {
        "a.cpp": '#include "fast.h"\nint a() { return 0; }',
        "b.cpp": "int b() {\n#ifdef FAST\nreturn 2;\n#endif\nreturn 1; }",
        "fast.h": ONCE + "#define FAST",
    },
    "a macro that another macro expands to": {
        "a.cpp": '#include "base.h"\n#define pick(x) 2\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\nint b() { return CALL; }',
        "base.h": BASE + "#define CALL pick(0)",
    },
    "a macro that a source's own macro expands to": {
        "a.cpp": '#include "base.h"\n#define pick(x) 2\nint a() { return 0; }',
        "b.cpp": '#include "base.h"\n#define CALL pick(0)\nint b() { return CALL; }',
        "base.h": BASE,
    },
    "a macro that a header's passing macro expands to": {
        "a.cpp": '#include "fast.h"\nint a() { return 0; }',
        "b.cpp": '#include "level.h"\nint b() { return level; }',
        "fast.h": ONCE + "#define FAST 1",
        "level.h": ONCE + "#define ON FAST\nconst int level = 1\n#if ON\n+ 1\n#endif\n;\n#undef ON",
    },
    "an undefined macro": {
        "a.cpp": '#include "fast.h"\n#undef FAST\nint a() { return 0; }',
        "b.cpp": '#include "fast.h"\nint b() {\n#ifdef FAST\nreturn 2;\n#endif\nreturn 1; }',
        "fast.h": ONCE + "#define FAST",
    },
    "a macro before the includes": {
        "a.cpp": '#include "level.h"\nint a() { return level; }',
        "b.cpp": '#define LEVEL 2\n#include "level.h"\nint b() { return level; }',
        "level.h": ONCE + "#ifndef LEVEL\n#define LEVEL 1\n#endif\nconst int level = LEVEL;",
    },
    "headers in another order": {
        "a.cpp": '#include "level.h"\n#include "fast.h"\nint a() { return level; }',
        "b.cpp": '#include "fast.h"\n#include "level.h"\nint b() { return level; }',
        "fast.h": ONCE + "#define FAST",
        "level.h": ONCE + "#ifdef FAST\nconst int level = 2;\n#else\nconst int level = 1;\n#endif",
    },
    "a declaration before an include": {
        "a.cpp": '#include "use.h"\nint a() { return use(); }',
        "b.cpp": 'static int pick(int) { return 2; }\n#include "use.h"\nint b() { return use(); }',
        "use.h": ONCE
        + "static int pick(double) { return 1; }\nstatic int use() { return pick(0); }",
    },
    "a pragma that lasts": {
        "a.cpp": "#pragma pack(1)\nint a() { return 0; }",
        "b.cpp": "struct S { char c; int n; };\nint b() { return sizeof(S); }",
    },
    "a header's variable": {
        "a.cpp": '#include "count.h"\nint a() { return ++count; }',
        "b.cpp": '#include "count.h"\nint b() { return ++count; }',
        "count.h": ONCE + "static int count;",
    },
    "a variable in a header's function": {
        "a.cpp": '#include "count.h"\nint a() { return next(); }',
        "b.cpp": '#include "count.h"\nint b() { return next(); }',
        "count.h": ONCE + "namespace { int next() { static int n; return ++n; } }",
    },
    "a header's pointer to constants": {
        "a.cpp": '#include "next.h"\nint a() { return next(); }',
        "b.cpp": '#include "next.h"\nint b() { return next(); }',
        "next.h": ONCE + 'static char next() { static const char *p = "abc"; return *p++; }',
    },
    "a header's array of pointers to constants": {
        "a.cpp": '#include "names.h"\nint a() { names[0] = "a"; return 0; }',
        "b.cpp": '#include "names.h"\nint b() { return !names[0]; }',
        "names.h": ONCE + "static const char *names[2];",
    },
    "a class that one completes": {
        "a.cpp": '#include "f.h"\nstruct X : Base {};\nint a() { return 0; }',
        "b.cpp": '#include "f.h"\nint b() { X *p = nullptr; return f(p); }',
        "f.h": ONCE
        + """struct Base {}; struct X;
            inline int f(void *) { return 1; } inline int f(Base *) { return 2; }""",
    },
    "a macro that an unguarded header reads again": {
        "a.cpp": '#include "mode.h"\n#define FAST\nint a() { return 0; }',
        "b.cpp": '#include "mode.h"\nint b() { return MODE; }',
        "mode.h": "#undef MODE\n#ifdef FAST\n#define MODE 2\n#else\n#define MODE 1\n#endif",
    },
    "an overload for a pointer to an unknown class": {
        "a.cpp": '#include "rare.h"\nint a() { return 0; }',
        "b.cpp": '#include "any.h"\nint b() { return f(nullptr); }',
        "rare.h": ONCE + "struct Rare;\ninline int f(Rare *) { return 2; }",
        "any.h": ONCE + "struct Any { template <class T> Any(T) {} };\nint f(Any) { return 1; }",
    },
    "a name that a member of a borrowed class reaches": {
        "a.cpp": "namespace n { const int k = 2; }\nint a() { return 0; }",
        "b.cpp": """#include "c.h"
            const int k = 1; using n::C; int C::f() { return k; } int b() { return C().f(); }""",
        "c.h": ONCE + "namespace n { struct C { int f(); }; }",
    },
    "the counter": {
        "a.cpp": '#include "next.h"\nint a() { return NEXT; }',
        "b.cpp": '#include "next.h"\nint b() { return NEXT; }',
        "next.h": ONCE + "#define NEXT __COUNTER__",
    },
    "a declaration that the parser does not understand": {
        "a.cpp": "int pick(int) <% return 2; %>\nint a() { return 0; }",
        "b.cpp": '#include "base.h"\nint b() { return pick(0); }',
        "base.h": BASE,
    },
}
