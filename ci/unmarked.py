"""A pins file with Debian's pins but without their marks, which gives exact builds."""

from pathlib import Path

import tomlkit

from tasks.sources.pins_file import shipped_pins


def write_unmarked(file: Path) -> Path:
    pins = shipped_pins()
    debian = (pins.pin(*named) for named in pins.profile("debian").items())
    sources = {
        pin.name: {pin.version: {"debian": pin.debian, "suite": pin.suite, "sha256": pin.sha256}}
        for pin in debian
        if pin.unity
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(tomlkit.dumps({"sources": sources}))
    return file
