"""Drivers for upstream build systems."""
