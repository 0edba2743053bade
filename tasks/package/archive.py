"""A build's result as one file that works wherever it is unpacked."""

from pathlib import Path

from ..engine.context import Context
from ..engine.step import Step
from .formats import write_tar_gz
from .sbom import sbom
from .subject import Subject, files_of


def plan_archives(subject: Subject) -> list[Step]:
    return [archive(one) for one in subject.for_each_abi()]


def archive(subject: Subject) -> Step:
    [build], parts = subject.builds, sbom(subject)
    top = subject.stem

    def write(context: Context) -> None:
        files = files_of(Path(context.place(build.folder)), f"{top}/")
        files = {name: path for name, path in files.items() if not name.startswith(f"{top}/debug/")}
        files |= files_of(Path(context.place(parts.folder)), f"{top}/share/")
        with context.shared.budget:
            context.progress("packing")
            write_tar_gz(context.out / f"{top}.tar.gz", files)

    return subject.step("archive", build.abi, write, [f"{top}.tar.gz"], {}, [parts])
