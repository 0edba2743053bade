"""File names that the checks give a meaning to."""

FIXTURES = "FIXTURES"
"""Marks a folder of test files that are broken on purpose, in their names and needs."""
SYMBOLS_SUFFIX = ".debug"
"""Ends a file of debug symbols, which is never loaded. Only its machine is checked."""
OPENCL_NAMES = (
    "libOpenCL.so",
    "libGLES_mali.so",
    "libmali.so",
    "libOpenCL-pixel.so",
    "libOpenCL-car.so",
)
"""The drivers that ACL tries to open. The first is the standard name."""
