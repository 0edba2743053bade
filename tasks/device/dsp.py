"""A device's Hexagon DSP: which it is, where it finds skels, and whether ours runs."""

from collections.abc import Sequence

from ..engine.errors import BadRequest, Failed
from ..engine.process import Result, Watch
from ..recipes.hexagon import CHIPS, Chip, named_chip
from ..recipes.nnlib import TEST
from .session import Session, ending
from .shell import Device

VENDOR = "/system/vendor/lib/rfsa/adsp"
SYSTEM_FOLDERS = ("/system/lib/rfsa/adsp", VENDOR, "/dsp", "/vendor/lib/rfsa/dsp/testsig")
LIMIT = Watch(120)
VARIABLE = "ADSP_LIBRARY_PATH"


def search_path(own: Sequence[str]) -> dict[str, str]:
    return {VARIABLE: ";".join([*own, *SYSTEM_FOLDERS])}


def _known_chip(device: Device) -> Chip | None:
    """The board comes last, since one name can span several chips."""
    facts = device.facts
    by_id = (chip for chip in CHIPS if facts.soc_id in map(str, chip.soc_ids))
    return named_chip(facts.chip) or next(by_id, None) or named_chip(facts.board)


def check_runs(device: Device, arch: int) -> None:
    if (chip := _known_chip(device)) and chip.arch < arch:
        raise BadRequest(
            f"{device.serial} is an {chip.name}, whose Hexagon v{chip.arch} cannot run code for "
            f"v{arch}. Without --soc and --arch, the right one is chosen."
        )


def chip_of(device: Device, flags: str) -> Chip:
    if chip := _known_chip(device):
        return chip
    name = device.facts.chip or device.facts.board or "unnamed"
    raise BadRequest(f"The chip of {device.serial} ({name}) is no known Snapdragon. Give {flags}.")


def test_controller(session: Session) -> Result:
    """The program exits with 0 whatever happens."""
    result = session.attempt(session.script(TEST), LIMIT)
    lines = [line.strip() for line in result.stdout.decode(errors="replace").splitlines()]
    if not result.status and "Success!" in lines and "Failed." not in lines:
        return result
    session.save_logcat()
    how = ending(result, LIMIT.seconds)
    causes = [
        "The DSP loads an unsigned skel only with a testsig, and only on a device that is fused "
        "for debugging. Run device.install-testsig.",
        f"The skel must suit the chip, and be in {VARIABLE}: {session.env[VARIABLE]}",
    ]
    head = f"controller_test did not succeed on {session.device.serial}. It {how}, and printed:"
    raise Failed(
        "\n  ".join([head, result.text.strip()[-500:] or "nothing", *causes, *session.logs])
    )
