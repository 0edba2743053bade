"""What the words and directives of a C++ file say, before any parsing."""

import re
from dataclasses import dataclass

RAW_STRING = r"""R"(?P<mark>[^()\s\\"]{0,16})\((?s:.*?)\)(?P=mark)\""""
LITERAL = re.compile(
    rf"""
      {RAW_STRING}
    | "(?:[^"\\\n]++|\\.)*+"
    | '(?<![0-9a-fA-F]')(?:[^'\\\n]++|\\.)++' | '(?<=\bu8')(?:[^'\\\n]++|\\.)++'
    """,
    re.DOTALL | re.VERBOSE,
)
_COMMENT_OR_LITERAL = re.compile(
    rf"//(?:[^\n\\]++|\\.)*+ | /\*.*?\*/ | {LITERAL.pattern}", LITERAL.flags
)
WORD = re.compile(r"[^\W\d]\w*")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)[ \t]*(.*)", re.MULTILINE)
_GUARD = re.compile(r"#\s*(?:ifndef|if\s*!\s*defined)[\s(]*(\w+)[\s)]*#\s*define\s+\1\b")
_FIRST_CODE = re.compile(r"^[ \t]*+[^#\s]", re.MULTILINE)
_DEFINITION = re.compile(r"#[ \t]*define\b.*")
_UNLESS = re.compile(
    r"^[ \t]*#[ \t]*ifndef[ \t]+(\w+)\s*\n((?:(?!\s*#\s*(?:if|el|end)).*\n)*)", re.M
)
_POSITIONAL = re.compile(r"__(?:BASE_FILE|INCLUDE_LEVEL)__|^[ \t]*#[ \t]*\d", re.MULTILINE)


def code_only(text: str) -> str:
    """`text` without comments, and with empty literals."""
    return _COMMENT_OR_LITERAL.sub(lambda found: " " if found[0][0] == "/" else '""', text)


@dataclass(frozen=True)
class Written:
    """A file as it was written, with all branches of its conditionals."""

    words: frozenset[str]
    """Without its macro definitions, which count where they are used, and without `unless`."""
    unless: tuple[tuple[str, frozenset[str]], ...]
    """The macro of each #ifndef, and the words from there to the next conditional directive."""
    sets: frozenset[str]
    """The macros that it defines or undefines."""
    tests: frozenset[str]
    """The words in its conditional directives."""
    guarded: bool
    configures_headers: bool
    """It sets a macro or gives a pragma before one of its includes."""
    positional: bool
    """It has line markers, or a macro that differs when it is included instead of compiled."""


def read_written(text: str) -> Written:
    code = code_only(text.replace("\\\n", ""))
    sets, tests = set[str](), set[str]()
    changed = configures = once = False
    for name, rest in _DIRECTIVE.findall(code):
        if name in ("define", "undef"):
            sets.update(WORD.findall(rest)[:1])
            changed = True
        elif name == "pragma":
            once |= rest.strip() == "once"
            changed |= not is_harmless_pragma(rest)
        elif name in ("include", "include_next", "import"):
            configures |= changed
        else:
            tests.update(WORD.findall(rest))
    first_code = _FIRST_CODE.search(code)
    guarded = once or bool(_GUARD.search(code, 0, first_code.start() if first_code else len(code)))
    parts = _UNLESS.split(_DEFINITION.sub("", code))
    words = frozenset(WORD.findall(" ".join(parts[::3] + parts[1::3])))
    unless = tuple(zip(parts[1::3], (frozenset(WORD.findall(t)) for t in parts[2::3]), strict=True))
    positional = bool(_POSITIONAL.search(code))
    return Written(
        words, unless, frozenset(sets), frozenset(tests), guarded, configures, positional
    )


def is_harmless_pragma(pragma: str) -> bool:
    """Whether it cannot change the code that is generated for what follows its own statement."""
    kinds = r"once|message|warning|unroll|nounroll|omp|(?:GCC|clang) +"
    return bool(re.match(rf"(?:{kinds}(?:diagnostic|system_header|unroll|loop|ivdep))", pragma))
