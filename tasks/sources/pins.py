"""What versions.toml says."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..engine.errors import Missing, unknown


@dataclass(frozen=True)
class Pin:
    name: str
    version: str
    url: str = ""
    git: str = ""
    debian: str = ""
    wheel: str = ""
    sha256: str = ""
    commit: str = ""
    tag: str = ""
    suite: str = ""
    patches: tuple[Path, ...] = ()
    revision: str = ""
    """An NDK's Pkg.Revision."""
    api: tuple[int, ...] = ()
    """An NDK's lowest and highest API level."""
    unity: bool = False
    """It has passed the audit, so it may be compiled in unity units."""

    @property
    def address(self) -> str:
        """Its place in a mirror."""
        return f"git/{self.commit}" if self.git else f"sha256/{self.sha256}"

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class Pins:
    file: Path
    """The last that was read."""
    default: str = ""
    default_aar: str = ""
    """The profile that AARs are built with."""
    profiles: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    sources: Mapping[str, Mapping[str, Mapping[str, Pin]]] = field(default_factory=dict)
    """By name, version and host."""
    sdks: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By source, the `version` and `tools` of the Hexagon SDK that it is known to build with."""
    licences: Mapping[str, str] = field(default_factory=dict)
    """By source, an SPDX expression."""
    maven: Mapping[str, str] = field(default_factory=dict)
    """The versions of Maven's plugins, and of the tools that come through Maven."""
    actions: Mapping[str, str] = field(default_factory=dict)
    """GitHub's, each as `owner/name@commit tag`."""
    matrices: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)

    def profile(self, name: str | None) -> Mapping[str, str]:
        name = name or self.default
        if name not in self.profiles:
            raise unknown("profile", name, self.profiles)
        return self.profiles[name]

    def pin(self, name: str, version: str) -> Pin:
        versions = self.sources.get(name, {})
        if version not in versions:
            raise unknown(f"{name} version", version, versions)
        if sys.platform not in versions[version]:
            raise Missing(f"{name} {version} has no download for this host ({sys.platform}).")
        return versions[version][sys.platform]
