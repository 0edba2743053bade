"""Precompiled headers that change nothing. docs/compiling.md argues why."""
