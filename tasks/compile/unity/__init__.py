"""Which C++ files may share a compiler run or a precompiled header. See docs/merging.md."""
