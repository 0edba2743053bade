"""Seeded projects whose headers include each other in every way that could mislead."""

import random

FOLDERS = ("inc", "src", "src/sub", "sys")
FLAGS = ("-I./inc", "-I./src/sub", "-isystem", "./sys", "-DGIVEN=1", "-w")
FLAGS += ("-DSPELL(...)=#__VA_ARGS__", "-DTEXT(...)=SPELL(__VA_ARGS__)")
MACROS = ("GIVEN", "ONE", "TWO", "ABSENT")


def include_graph(seed):
    """The files, by name. Each line of code is an assertion, so all compiles in any order."""
    chance = random.Random(seed)
    names = [f"h{number}.h" for number in range(chance.randint(4, 9))]
    headers = [(chance.choice(FOLDERS), name) for name in names]
    headers += ((chance.choice(FOLDERS), name) for name in chance.sample(names, 2))
    headers = list(dict.fromkeys(headers))
    oddness = chance.choice([0.02, 0.1, 0.3])
    files, guarded = {}, []
    for folder, name in headers:
        kind = chance.choice(["guard", "once"]) if chance.random() > oddness else "odd"
        kind = chance.choice(["none", "half", "borrowed", "late"]) if kind == "odd" else kind
        guarded.append(kind in ("guard", "once", "borrowed"))
        files[f"{folder}/{name}"] = kind
    for number, (folder, name) in enumerate(headers):
        # Only guarded headers may close a cycle, or the compiler would never end.
        others = headers[number + 1 :]
        if all(guarded) and chance.random() < 3 * oddness:
            others = headers
        lines = _lines(chance, folder, others, headers, oddness)
        path = f"{folder}/{name}"
        files[path] = _guarded(files[path], number, lines)
    common = _lines(chance, "src", headers, headers, oddness, most=4)[:-1]
    for number in range(chance.randint(5, 8)):
        own = _lines(chance, "src", headers, headers, oddness)
        start = common if chance.random() < 0.8 else []
        files[f"src/s{number}.cpp"] = "\n".join([*start, *own])
    return files


def _guarded(kind, number, lines):
    body, guard = "\n".join(lines), f"G{number}"
    return {
        "guard": f"#ifndef {guard}\n#define {guard}\n{body}\n#endif",
        "once": f"#pragma once\n{body}",
        "none": body,
        "half": f"#ifndef {guard}\n#define {guard}\n{body}\n#endif\n{_code(f'after{number}')}",
        "borrowed": f"#ifndef G0\n#define G0\n{body}\n#endif",
        "late": f"#ifndef {guard}\n{body}\n#define {guard}\n#endif",
    }[kind]


def _code(value):
    return f"static_assert(sizeof TEXT({value}), __FILE__);"


def _include(chance, folder, target, headers):
    place, name = target
    forms = [f'"{"../" * len(folder.split("/"))}{place}/{name}"'] if chance.random() < 0.1 else []
    if not forms and place == folder:
        forms.append(f'"{name}"')
    if not forms and place != "src" and sum(n == name for _, n in headers) == 1:
        forms += (f'"{name}"', f"<{name}>")
    return f"#include {chance.choice(forms or [f'<{place}/{name}>'])}"


def _lines(chance, folder, targets, headers, oddness, most=3):
    lines = []
    for target in chance.sample(targets, min(len(targets), chance.randint(0, most))):
        line = _include(chance, folder, target, headers)
        macro = chance.choice([*MACROS, f"G{chance.randrange(len(headers))}"])
        if chance.random() < oddness:
            lines.append(
                chance.choice(
                    [
                        f"#undef {chance.choice(MACROS)}\n#define {chance.choice(MACROS[1:3])} 1",
                        f"#undef {chance.choice(MACROS)}",
                        f"#ifdef {macro}\n{_code('seen')}\n#endif",
                        _code(chance.choice(["__COUNTER__", "__INCLUDE_LEVEL__", "__BASE_FILE__"])),
                        "#include <cassert>",
                    ]
                )
            )
        if chance.random() < 2 * oddness:
            test = chance.choice([f"#ifdef {macro}", f"#ifndef {macro}", f"#if {macro} + 0"])
            line = chance.choice([f"{test}\n{line}\n#endif", f"{test}\n#else\n{line}\n#endif"])
        lines.append(line)
    return [*lines, _code(f"{chance.choice(MACROS)} {chance.random()}")]
