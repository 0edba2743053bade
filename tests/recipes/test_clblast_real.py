"""The real CLBlast, from Debian's mirror, on this machine's OpenCL driver."""

import random
import subprocess
from pathlib import Path

import pytest

from tasks.toolchains.needs import CLANG

from .test_acl_real import needs_debian
from .test_jar import PROGRAMS

pytestmark = [needs_debian, pytest.mark.slow]


def test_it_multiplies_matrices(invoke):
    invoke("build.clblast", "--abi", "host", "--profile", "debian")
    root = Path("out/host/clblast").absolute()
    flags = (f"-I{root}/include", f"-L{root}/lib", f"-Wl,-rpath,{root}/lib")
    libraries = ("-lclblast", "-l:libOpenCL.so.1")
    subprocess.run([CLANG.find(), PROGRAMS / "gemm.c", *flags, *libraries, "-ogemm"], check=True)
    m, n, k, chance = 37, 53, 29, random.Random(6)
    a, b = ([chance.randint(-9, 9) for _ in range(count)] for count in (m * k, k * n))
    given = " ".join(map(str, [m, n, k, *a, *b]))
    done = subprocess.run("./gemm", input=given, stdout=subprocess.PIPE, text=True, check=True)
    expected = [
        sum(a[row * k + x] * b[x * n + column] for x in range(k))
        for row in range(m)
        for column in range(n)
    ]
    assert [int(word) for word in done.stdout.split()] == expected
