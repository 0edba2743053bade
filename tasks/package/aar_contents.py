"""What goes into the AAR of each library."""

import re
from pathlib import PurePath

from ..checks.names import OPENCL_NAMES
from ..engine.step import Step
from ..recipes import jar
from ..recipes.armnn_install import libraries
from ..recipes.flags import refuse
from ..recipes.request import ARM_API, JOCL_API
from ..toolchains.abis import ABIS
from .aar import Contents, aar
from .subject import Subject


def _acl(subject: Subject) -> Contents:
    shared = (name for name in subject.builds[0].outputs if re.match(r"lib/libarm_.*\.so", name))
    modules = {_module(name): "" for name in shared}
    refuse({"An AAR needs ACL's shared library, which standalone=1 leaves out.": not modules})
    drivers = OPENCL_NAMES if subject.options.opencl else ()
    return Contents(subject.request.api_or(ARM_API), drivers, modules | {"arm_compute": "include"})


def _armnn(subject: Subject) -> Contents:
    modules = {
        _module(library.target): library.include_folder if library.headers else ""
        for library in libraries(subject.options)
    }
    drivers = OPENCL_NAMES if subject.options.opencl else ()
    return Contents(subject.request.api_or(ARM_API), drivers, modules | {"armnn": "include"})


def _jocl(subject: Subject) -> Contents:
    """It has no interface in C, and so nothing for Prefab."""
    rules = "# The native library finds classes, fields and methods by name.\n"
    rules += "-keep class org.jocl.** { *; }\n"
    classes = jar.classes(subject.request)
    return Contents(
        subject.request.api_or(JOCL_API), OPENCL_NAMES[:1], classes=classes, keep_rules=rules
    )


CONTENTS = {"acl": _acl, "armnn": _armnn, "jocl": _jocl}


def plan_aar(subject: Subject, group: str) -> list[Step]:
    linux = [str(build.abi) for build in subject.builds if not ABIS[str(build.abi)].android]
    refuse(
        {
            f"An AAR holds only Android ABIs, not {', '.join(linux)}.": bool(linux),
            f"--group takes a Java package name, such as com.example, not {group!r}.": (
                not re.fullmatch(r"[A-Za-z]\w*(\.[A-Za-z]\w*)*", group, re.ASCII)
            ),
        }
    )
    return [aar(subject, CONTENTS[subject.name](subject), group)]


def _module(library: str) -> str:
    return PurePath(library).stem.removeprefix("lib")
