"""Writes the file with which CMake's `find_package` finds a result's shared C++ libraries."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..engine.context import Context
from ..toolchains.toolchain import Toolchain

HEAD = """\
get_filename_component(_root "${{CMAKE_CURRENT_LIST_DIR}}/../../.." ABSOLUTE)
set({variable} {first})
if(TARGET {first})
  return()
endif()
"""
# With the NDK's default, c++_static, a program links, and then aborts at its first exception or
# dynamic_cast. The NDK's toolchain file sets the first variable, and CMake's own support the other.
ANDROID_RUNTIME = """\
if(NOT ANDROID_STL STREQUAL "c++_shared" AND NOT CMAKE_ANDROID_STL_TYPE STREQUAL "c++_shared")
  message(FATAL_ERROR "{package} passes C++ objects to your code, so both must use the NDK's "
    "libc++_shared.so. Configure with -DANDROID_STL=c++_shared, in a new build folder. "
    "In Gradle, add that to externalNativeBuild.cmake.arguments.")
endif()
"""
LINUX_RUNTIME = """\
if(CMAKE_CXX_FLAGS MATCHES "-stdlib=libc[+][+]")
  message(FATAL_ERROR "{package} passes C++ objects to your code, so both must use libstdc++. "
    "Take -stdlib=libc++ out of CMAKE_CXX_FLAGS.")
endif()
"""
TARGET = """\
add_library({name} SHARED IMPORTED)
set_target_properties({name} PROPERTIES
  IMPORTED_LOCATION "${{_root}}/lib/{file}"
  IMPORTED_SONAME "{file}"
  INTERFACE_INCLUDE_DIRECTORIES "${{_root}}/{headers}"
  INTERFACE_COMPILE_FEATURES cxx_std_{standard}
  INTERFACE_LINK_LIBRARIES "{needs}")
"""


@dataclass(frozen=True, kw_only=True)
class Target:
    name: str
    file: str
    """In lib/."""
    headers: str = "include"


def write_cmake_package(
    context: Context,
    toolchain: Toolchain,
    *,
    package: str,
    targets: Sequence[Target],
    standard: int,
) -> None:
    """The other targets need the first. `standard` is the least C++ that the headers need."""
    first = f"{package}::{targets[0].name}"
    runtime = ANDROID_RUNTIME if toolchain.abi.android else LINUX_RUNTIME
    parts = [
        runtime.format(package=package),
        HEAD.format(variable=f"{package.upper()}_LIBRARIES", first=first),
    ]
    for target in targets:
        name = f"{package}::{target.name}"
        parts.append(
            TARGET.format(
                name=name,
                file=target.file,
                headers=target.headers,
                standard=standard,
                needs="" if name == first else first,
            )
        )
    config = context.out / "lib/cmake" / package / f"{package}Config.cmake"
    config.parent.mkdir(parents=True)
    config.write_text("\n".join(parts))
