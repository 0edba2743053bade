"""What another project's tasks.py may import. See docs/extending.md."""

from .builders.cmake import CMakeProject
from .builders.copies import copy_of
from .builders.graph import Graph
from .builders.install import install_binaries, install_tree
from .cli.build import build_task
from .cli.program import all_tasks
from .engine.context import Context
from .engine.step import Step
from .recipes.catalogue import Recipe
from .recipes.cmake import chosen_cmake
from .recipes.flags import NoOptions, flag
from .recipes.native_cmake import cmake_step
from .recipes.request import Request
from .toolchains.abis import CURRENT, Abi

__all__ = [
    "CURRENT",
    "Abi",
    "CMakeProject",
    "Context",
    "Graph",
    "NoOptions",
    "Recipe",
    "Request",
    "Step",
    "all_tasks",
    "build_task",
    "chosen_cmake",
    "cmake_step",
    "copy_of",
    "flag",
    "install_binaries",
    "install_tree",
]
