"""The folders under NDKILN_HOME."""

import os
from dataclasses import dataclass
from pathlib import Path

lazy from platformdirs import user_cache_path

from . import machine
from .errors import BadRequest
from .files import user_path


@dataclass(frozen=True)
class Home:
    root: Path

    def __post_init__(self) -> None:
        if os.pathsep in str(self.root):
            raise BadRequest(
                f"NDKILN_HOME ({self.root}) contains {os.pathsep!r}, so the compilers in it "
                "cannot be put on PATH. Choose another folder."
            )

    @classmethod
    def from_environment(cls) -> Home:
        if chosen := os.environ.get("NDKILN_HOME"):
            return cls(machine.resolve(user_path(chosen)))

        return cls(machine.resolve(user_cache_path("ndkiln")))

    @property
    def folders(self) -> list[Path]:
        """All that ndkiln writes here. The root may also hold files of the user."""
        return [self.downloads, self.store, self.work, self.ccache, self.logs, self.state]

    @property
    def downloads(self) -> Path:
        """Laid out like a mirror: sha256/<digest> and git/<commit>."""
        return self.root / "downloads"

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def ccache(self) -> Path:
        return self.root / "ccache"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def state(self) -> Path:
        """Locks, indexes and remembered digests: all of it can be made again."""
        return self.root / "state"
