"""CMake code that works around faults of Arm NN's build files."""

# Arm NN calls this without a name, which CMake refuses from 4.5 on. It only arranges files in IDEs.
NO_SOURCE_GROUPS = """\
function(source_group)
endfunction()
"""
