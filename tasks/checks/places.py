"""The ABI that a file's place in a package stands for."""

import re

from ..toolchains.abis import ABIS, LINUX_BY_CPU, Abi

# As in an APK or a jar, an AAR, and Prefab.
_ANDROID = re.compile(r"(?:(?:^|/)(?:lib|jni)/|/libs/android\.)([^/]+)/[^/]+$")
# Java has no rule. This covers JOCL's two forms, and the usual linux-<architecture> folder.
_LINUX = re.compile(r"\blinux[-/](x86[-_]64|amd64|x64|arm64|aarch64)\b")


def abi_by_place(path: str) -> Abi | None:
    _, inside, member = path.rpartition("!/")
    member = member.partition("!")[0]  # An object is for the ABI of its static library.
    if not inside:
        return None
    if (found := _ANDROID.search(member)) and (abi := ABIS.get(found[1])) and abi.android:
        return abi
    if found := _LINUX.search(member):
        return LINUX_BY_CPU["aarch64" if found[1] in ("arm64", "aarch64") else "x86_64"]
    return None
