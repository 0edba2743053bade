"""What the Hexagon recipes share: the table of chips, and the choice of SDK."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ..engine.errors import BadRequest, unknown
from ..toolchains.hexagon import Sdk, Version, Wanted, find_sdk
from .flags import flag, split_commas, split_phrases
from .request import Pinned


@dataclass(frozen=True)
class Chip:
    name: str
    arch: int
    models: tuple[str, ...]
    board: str = ""
    soc_ids: tuple[int, ...] = ()

    def best_of(self, archs: Sequence[int]) -> list[int]:
        """The latest that it can run, if any. A later DSP runs the code of an earlier one."""
        return sorted(arch for arch in archs if arch <= self.arch)[-1:]


GUIDE_CHIPS = (
    Chip("SD820", 60, ("MSM8996",), "msm8996", (246,)),
    Chip("SD835", 62, ("MSM8998",), "msm8998", (292,)),
    Chip("SD660", 60, ("SDM660",), "sdm660", (317,)),
    Chip("SD845", 65, ("SDM845",), "sdm845", (321,)),
    Chip("SD670", 65, ("SDM670",), "sdm710", (336,)),
    Chip("SD855", 66, ("SM8150",), "msmnile", (339,)),
)
CHIPS = (
    *GUIDE_CHIPS,
    Chip("SD730", 65, ("SM7150",), "sm6150", (365,)),
    Chip("SD865", 66, ("SM8250",), "kona", (356,)),
    Chip("SD888", 68, ("SM8350",), "lahaina", (415, 439)),
    Chip("SD8Gen1", 69, ("SM8450", "SM8475"), "taro", (457, 530)),
    Chip("SD8Gen2", 73, ("SM8550",), "kalama", (519,)),
    Chip("SD8Gen3", 75, ("SM8650",), "pineapple", (557,)),
    Chip("SD8Elite", 79, ("SM8750",), "sun", (618,)),
    Chip("SD8EliteGen5", 81, ("SM8850",), "canoe", (660,)),
)


def named_chip(text: str) -> Chip | None:
    """By its name, model or board, however it is spaced."""
    word = re.sub(r"[\s_-]", "", text.lower()).replace("snapdragon", "sd")
    names = (
        (chip, name.lower()) for chip in CHIPS for name in (chip.name, *chip.models, chip.board)
    )
    return next((chip for chip, name in names if name in (word, f"sd{word}")), None)


def chosen_chips(values: Sequence[str]) -> list[Chip]:
    chips: list[Chip] = []
    for text in split_phrases(values):
        if text.lower() == "all":
            chips += GUIDE_CHIPS
        elif chip := named_chip(text):
            chips.append(chip)
        else:
            raise unknown("chip", text, ["all", *(chip.name for chip in CHIPS)])
    if values and not chips:
        raise BadRequest("--soc is empty. Give a chip, such as SD855.")
    return chips


def chosen_archs(values: Sequence[str], valid: Sequence[int]) -> list[int]:
    by_name = {f"v{arch}": arch for arch in valid}
    names = [f"v{word.lower().removeprefix('v')}" for word in split_commas(values)]
    for name in set(names or [""] * bool(values)) - by_name.keys():
        raise unknown("Hexagon architecture", name, by_name)
    return [by_name[name] for name in names]


@dataclass(frozen=True)
class SdkOptions:
    sdk: str | None = flag(None, "The Hexagon SDK. Default: HEXAGON_SDK_ROOT, or an installed one.")

    def find(
        self,
        pinned: Pinned,
        source: str,
        versions: tuple[Version, Version],
        parts: Callable[[Sdk], Iterable[str]],
        purpose: str,
    ) -> Sdk:
        pin = pinned.pins.sdks[source]
        return find_sdk(self.sdk, Wanted(purpose, *versions, pin["version"], pin["tools"], parts))
