"""The content of folders and files outside the store, as a key covers it."""

import hashlib
import marshal
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePath

from . import machine, memory
from .files import EXPORT_RECORD, LITTER, digest
from .home import Home
from .machine import CTIME, INODE, MODE, Status

Look = dict[str, dict[str, Status]]
"""For each folder, the start of its files' names within the tree, and each file's status."""
File = tuple[str, bool]
"""A file's digest and run bit."""


class Tree:
    """All files below a folder, as they are when first asked for. Links count as their targets.

    It is read once. From then on, the status of its files tells whether it is the same.
    """

    passed_over: tuple[type[OSError], ...] = (FileNotFoundError, PermissionError)
    """A file with such an error does not count, since a build cannot read it either."""

    def __init__(self, root: Path, home: Home | None = None, ignored: Iterable[str] = ()) -> None:
        """`ignored` has relative names of files and folders."""
        self.root, self.home = root, home or Home.from_environment()
        self._ignored = {*ignored}
        self.held: dict[str, bytes] = {}
        """The bytes of files that may still be changing, as the key covers them."""
        self.links: dict[str, str] = {}
        """By name, the relative target of each link that counts as a link."""

    @property
    def roots(self) -> Sequence[Path]:
        return [self.root]

    @cached_property
    def statuses(self) -> dict[str, Status]:
        return {
            prefix + name: status
            for prefix, files in self._first_look.items()
            for name, status in files.items()
        }

    @cached_property
    def files(self) -> dict[str, File]:
        digests = self._read(self.statuses)
        links = {name: (f"-> {target}", False) for name, target in self.links.items()}
        return links | {
            name: (sha256, bool(self.statuses[name][MODE] & stat.S_IXUSR))
            for name, sha256 in digests.items()
        }

    @cached_property
    def digest(self) -> str:
        """The digest of `files`, which is the same for a copy in another place."""
        changes = (s[CTIME] for files in self._first_look.values() for s in files.values())
        return memory.cache("trees", self.home).get(
            name=f"{type(self).__name__} {' '.join(map(str, self.roots))}",
            state=self.stamp,
            changed_ns=max(changes, default=0),
            compute=self._digest_of_files,
        )

    @cached_property
    def stamp(self) -> str:
        """The digest of the files' statuses. It differs also after an edit that was undone."""
        return self._stamp(self._first_look)

    def unchanged(self) -> bool:
        return self.stamp == self._stamp(dict(self._look()))

    def _stamp(self, look: Look) -> str:
        """A folder's status shows a file that came and went."""
        folders = [machine.status(folder) for folder in self._folders(look)]
        return hashlib.sha256(
            marshal.dumps((look, folders, sorted(self.links.items())), 2)
        ).hexdigest()

    def _folders(self, look: Look) -> Iterable[str]:
        return (f"{self.root}/{prefix}" for prefix in look)

    def _read(self, statuses: Mapping[str, Status]) -> dict[str, str]:
        cache = memory.cache(str(self.root), self.home)
        return cache.of_files(self.root, statuses, self.passed_over)

    def _digest_of_files(self) -> str:
        return digest(self.files)

    @cached_property
    def _first_look(self) -> Look:
        return dict(self._look())

    def _look(self) -> Iterator[tuple[str, dict[str, Status]]]:
        of_home = _inodes(self.home.folders)
        waiting = [("", _inodes([self.root, *self.root.parents]))]
        for prefix, above in waiting:
            try:
                files, folders, _, links = machine.scan(f"{self.root}/{prefix}", follow_links=True)
            except self.passed_over:
                continue
            hidden = {*self._hidden(prefix, files)}
            for name in hidden.union(self._keep_as_links(prefix, set(links) - hidden)):
                files.pop(name, None)
                folders.pop(name, None)
            for name, status in folders.items():
                path, inode = f"{self.root}/{prefix}{name}", status[INODE]
                # Each file system has its own inodes, so equal ones are only a first sign.
                twin = above.get(inode) or of_home.get(inode)
                if not twin or machine.resolve(twin) != machine.resolve(path):
                    waiting.append((f"{prefix}{name}/", above | {inode: path}))
            yield prefix, files

    def _keep_as_links(self, prefix: str, links: set[str]) -> Iterable[str]:
        """Those of a folder's links that go into `self.links` instead of being followed."""
        return ()

    def _hidden(self, prefix: str, files: Mapping[str, Status]) -> Iterable[str]:
        """The names in a folder that do not count."""
        own = (name.removeprefix(prefix) for name in self._ignored if name.startswith(prefix))
        return [".git", EXPORT_RECORD, *LITTER, *own]


class FileSet(Tree):
    """Single files, wherever they are. Only their own names count, and not their folders."""

    def __init__(self, paths: Iterable[Path]) -> None:
        super().__init__(Path("/"))
        self._paths = list(dict.fromkeys(paths))

    @property
    def roots(self) -> Sequence[Path]:
        return self._paths

    def _folders(self, look: Look) -> Iterable[str]:
        return ()

    def _digest_of_files(self) -> str:
        return digest(sorted((PurePath(name).name, file) for name, file in self.files.items()))

    def _look(self) -> Iterator[tuple[str, dict[str, Status]]]:
        statuses = ((str(path).removeprefix("/"), machine.status(path)) for path in self._paths)
        yield "", {name: s for name, s in statuses if s and stat.S_ISREG(s[MODE])}


def content_at(path: Path) -> Tree:
    """The content of a file or a folder."""
    return Tree(path) if machine.is_dir(path) else FileSet([path])


def _inodes(folders: Iterable[Path]) -> dict[int, str]:
    return {inode: str(folder) for folder in folders if (inode := machine.inode(folder))}
