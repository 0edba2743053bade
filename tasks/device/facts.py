"""What a device says of itself, and what it can therefore run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..checks.names import OPENCL_NAMES
from ..engine.errors import BadRequest
from ..toolchains.abis import ABIS, Abi, select_abis

VENDOR_FOLDERS = {
    bits: (f"/vendor/{lib}", f"/vendor/{lib}/egl") for bits, lib in {64: "lib64", 32: "lib"}.items()
}
OPENCL_FOLDERS = {
    64: (*VENDOR_FOLDERS[64], "/system/lib64", "/usr/lib/aarch64-linux-gnu", "/usr/lib"),
    32: (*VENDOR_FOLDERS[32], "/system/lib"),
}
PROPERTIES = {
    "model": "ro.product.model",
    "abis": "ro.product.cpu.abilist",
    "api": "ro.build.version.sdk",
    "chip": "ro.soc.model",
    "board": "ro.board.platform",
    "debuggable": "ro.debuggable",
}
PROBE = "; ".join(
    [
        *(f'echo "{name}=$(getprop {key})"' for name, key in PROPERTIES.items()),
        'echo "cpu=$(uname -m)"; echo "user=$(id -u)"; echo "page=$(getconf PAGE_SIZE)"',
        'echo "soc_id=$(cat /sys/devices/soc0/soc_id)"',
        *(
            f"for d in {' '.join(folders)}; do for n in {' '.join(OPENCL_NAMES)}; "
            f'do [ -e $d/$n ] && echo "opencl{bits}=$d/$n"; done; done'
            for bits, folders in OPENCL_FOLDERS.items()
        ),
        "true",
    ]
)


@dataclass(frozen=True)
class Facts:
    abis: Sequence[str] = ()
    """The preferred one first."""
    model: str = ""
    api: int | None = None
    """None on Linux."""
    chip: str = ""
    board: str = ""
    soc_id: str = ""
    page_size: int = 4096
    opencl: dict[int, str] = field(default_factory=dict)
    """The driver for 64-bit and for 32-bit programs."""
    root: str = "no"

    @classmethod
    def parse(cls, text: str) -> Facts:
        """From the output of PROBE."""
        pairs = (line.strip().partition("=") for line in reversed(text.splitlines()))
        said = {name: value for name, _, value in pairs}
        api = int(said["api"]) if said.get("api", "").isdecimal() else None
        linux = [a.name for a in ABIS.values() if not a.android and a.cpu == said.get("cpu")]
        restartable = "with `adb root`" if said.get("debuggable") == "1" else "no"
        return cls(
            list(filter(None, said.get("abis", "").split(","))) if api else linux[::-1],
            said.get("model", ""),
            api,
            said.get("chip", ""),
            said.get("board", ""),
            said.get("soc_id", ""),
            int(said["page"]) if said.get("page", "").isdecimal() else cls.page_size,
            {bits: said[key] for bits in OPENCL_FOLDERS if (key := f"opencl{bits}") in said},
            "yes" if said.get("user") == "0" else restartable,
        )

    def choose_abis(
        self, serial: str, asked: Sequence[str], supported: Sequence[Abi], what: str, api: int
    ) -> list[Abi]:
        """The ABIs that were asked for, or else the device's best. `all` is all that it can run."""
        runnable = [ABIS[name] for name in self.abis if ABIS.get(name) in supported]
        named = select_abis([name for name in asked if name.lower() != "all"], supported, what)
        chosen = runnable if "all" in map(str.lower, asked) else named or runnable[:1]
        if not chosen or not set(named) <= set(runnable):
            wanted = ", ".join(abi.name for abi in named or supported if abi not in runnable)
            own = ", ".join(self.abis) or "no known ABI"
            raise BadRequest(f"{serial} cannot run {what} for {wanted}. It runs {own}.")
        if self.api and api > self.api:
            raise BadRequest(
                f"{serial} has API level {self.api}, but this build is for {api}. "
                f"Give --api {self.api}."
            )
        return chosen
