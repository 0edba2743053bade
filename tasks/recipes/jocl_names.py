"""The file names that JOCL's Java loader looks for."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..engine import machine
from ..engine.errors import Failed
from ..toolchains.abis import Abi
from .request import Request

# Upstream takes the name from the host, or misspells it, and writes into its source tree. No
# variable overrides either, so the target is changed after the project has defined it. It exports
# only what Java calls: a C++ runtime that is linked in must not meet another in the process.
RENAME = """\
file(WRITE "${CMAKE_BINARY_DIR}/jni.map" "{ global: Java_*; JNI_On*; local: *; };")
function(ndkiln_rename)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    if(target MATCHES "^(JOCL[A-Za-z]*_[0-9_]+)-")
      set_target_properties(${target} PROPERTIES
        OUTPUT_NAME "${CMAKE_MATCH_1}-${JOCL_PLATFORM}"
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
      target_link_options(${target} PRIVATE -Wl,--version-script=jni.map)
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL ndkiln_rename)
"""


def release(request: Request, project: str) -> str | None:
    """The release that will be built, if its pin is named like one."""
    version = "" if request.step(project).editable else request.pin(project).version
    return version if re.fullmatch(r"\d+\.\d+\.\d+", version) else None


@dataclass(frozen=True)
class Loader:
    project: str
    java_class: str
    """The file, in the package org.jocl, that loads the library."""

    def file_name(self, abi: Abi, request: Request) -> str:
        """A pattern, unless the release's number is known."""
        version = (release(request, self.project.lower()) or "*").replace(".", "_")
        return f"lib{self.project}_{version}-{'-'.join(abi.jocl_platform)}.so"

    def version_in(self, tree: Path) -> str:
        """Upstream writes it into two files by hand, and they must agree."""
        patterns = {
            tree / "CMakeLists.txt": r'(?i:set)\s*\(\s*JOCL\w*_VERSION\s+"?(\w+)',
            tree / "src/main/java/org/jocl" / self.java_class: (
                rf'(?:versionString\s*=\s*"|"{self.project}_)(\d\w*)"'
            ),
        }
        versions = {}
        for file, pattern in patterns.items():
            found = re.search(pattern, machine.read_text(file))
            if not found:
                raise Failed(f"This is not {self.project}'s source: {file} names no version.")
            versions[file] = found[1]
        if len(set(versions.values())) > 1:
            lines = "".join(f"\n  {version} in {file}" for file, version in versions.items())
            raise Failed(
                f"Java would not find the library, because its version is{lines}\nMake them equal."
            )
        return versions[tree / "CMakeLists.txt"].replace("_", ".")
