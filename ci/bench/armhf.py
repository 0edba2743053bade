"""`build.acl` for 32-bit Arm Linux, which stands in for armeabi-v7a where there is no NDK.

It needs Debian's libstdc++-12-dev-armhf-cross.
"""

from tasks.toolchains import abis

ARMHF = abis.Abi("linux-armhf", "arm", 32, "EM_ARM", "arm-linux-gnueabihf")

if __name__ == "__main__":
    abis.ABIS[ARMHF.name] = ARMHF
    abis.CURRENT += (ARMHF,)  # Recipes read it when they are imported.

    from tasks.cli.build import build_task
    from tasks.recipes.catalogue import RECIPES

    from ..program import run_task

    run_task(build_task("acl", RECIPES["acl"]))
