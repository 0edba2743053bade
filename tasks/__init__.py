"""Pinned, cached and verified builds of on-device ML libraries for Android."""
