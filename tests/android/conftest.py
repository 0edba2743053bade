from functools import cache

import pytest

from ..standins.glibc_ndk import glibc_ndk


@pytest.fixture(scope="session")
def real_ndk(obtain):
    """Get the NDK that builds real sources, with clang 14 or 19."""
    return cache(lambda clang, optimising=True: obtain(glibc_ndk(clang, optimising)))


@pytest.fixture
def shared(invoke, shared_home, monkeypatch):
    """Run a task on Debian's sources, in the home that all tests share."""
    monkeypatch.setenv("NDKILN_HOME", str(shared_home.root))
    monkeypatch.delenv("CCACHE_DISABLE")
    return lambda task, *flags, **keywords: invoke(task, *flags, "--profile", "debian", **keywords)
