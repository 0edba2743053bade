"""The files that ccache and Maven keep in their folders, as opposed to any that a user adds."""

import re
from pathlib import Path

from .files import walk

CCACHE_FILE = re.compile(
    r"(?:[0-9a-f]/)+(?:stats|CACHEDIR\.TAG|[0-9a-v]{29,40}(?:[MR]|\d+W|_[0-9a-f]{2})?)"
    r"|tmp/(?:\.cleaned|inode-cache[\w.-]*)"
    r"|lock/(?:auto_cleanup|subdir_[0-9a-f]+)(?:\.lock|\.alive)?"
)
MAVEN_ORIGINS = "_remote.repositories"
MAVEN_NOTE = re.compile(
    r"resolver-status\.properties|.+\.lastUpdated|maven-metadata-(?!local\.).+\.xml(?:\.sha1)?"
)


def ccache_files(folder: Path) -> list[str]:
    """The cache's entries and counters. A ccache.conf is the user's."""
    return [name for name, _ in walk(folder) if CCACHE_FILE.fullmatch(name)]


def maven_files(folder: Path) -> list[str]:
    """What Maven downloaded, and then its notes on that. What was installed cannot be had again."""
    files = {name: entry for name, entry in walk(folder) if entry.is_file(follow_symlinks=False)}
    downloads: set[str] = set()
    notes = []
    for name, entry in files.items():
        if entry.name == MAVEN_ORIGINS:
            # Each line is FILE>REPOSITORY=, with no repository for an installed file.
            origins = re.findall(r"(?m)^(.+)>(.*)=$", Path(entry).read_text(errors="replace"))
            parent = name.removesuffix(MAVEN_ORIGINS)
            downloads |= {parent + file for file, repository in origins if repository}
            if all(repository for _, repository in origins):
                notes.append(name)
        elif MAVEN_NOTE.fullmatch(entry.name):
            notes.append(name)
    return [*(name for name in files if name.removesuffix(".sha1") in downloads), *notes]
