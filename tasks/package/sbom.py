"""A CycloneDX bill of materials: the pins that a build used, and the files that it gave."""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

lazy from cyclonedx.contrib.license.factories import LicenseFactory
lazy from cyclonedx.model import (
    ExternalReference,
    ExternalReferenceType,
    HashAlgorithm,
    HashType,
    Property,
    XsUri,
)
lazy from cyclonedx.model.bom import Bom
lazy from cyclonedx.model.component import Component, ComponentType
lazy from cyclonedx.output.json import JsonV1Dot6
lazy from packageurl import PackageURL

from ..engine.context import Context
from ..engine.credentials import Url
from ..engine.files import digest, file_digest
from ..engine.step import Step, in_order
from ..sources.pins import Pin
from ..sources.steps import read_patches
from .subject import Subject

Purl = tuple[str, str | None, str, str]
"""The type, namespace, name and version of a package URL."""


@dataclass(frozen=True)
class Part:
    name: str
    version: str | None
    licence: str | None
    properties: dict[str, str]
    sha256: str = ""
    url: str = ""
    purl: Purl | None = None


def plan_sboms(subject: Subject) -> list[Step]:
    return [sbom(one) for one in subject.for_each_abi()]


def sbom(subject: Subject) -> Step:
    [build], licences = subject.builds, subject.request.pins.licences
    parts = [_part(name, used, licences.get(name)) for name, used in subject.sources.items()]
    # A step outside the store without an editable tree is a tool of this machine.
    steps = (s for s in in_order([build]) if s.name == "ndk" or (s.at and not s.editable))
    tools = [Part(step.name, None, None, dict(step.inputs)) for step in steps]
    name = f"{subject.stem}.cdx.json"

    def write(context: Context) -> None:
        result = Path(context.place(build.folder))
        patterns = (*build.outputs, *build.optional_outputs)
        paths = sorted(path for pattern in patterns for path in result.glob(pattern))
        files = [Part(str(p.relative_to(result)), None, None, {}, file_digest(p)) for p in paths]
        facts = {"abi": str(build.abi), "key": build.key}
        whole = Part(subject.name, subject.version, subject.licence, facts)
        text = _cyclonedx(context.step.key, whole, parts, files, tools)
        (context.out / name).write_text(text + "\n", encoding="utf-8")

    inputs = {"parts": digest(list(map(asdict, parts))), "writer": version("cyclonedx-python-lib")}
    return subject.step("sbom", build.abi, write, [name], inputs)


def _part(name: str, used: Pin | Step, licence: str | None) -> Part:
    if isinstance(used, Step):
        return Part(name, None, licence, {"own tree": used.facts["content"]})
    url = Url.parse(used.url or used.git).public
    purl: Purl | None = None
    if used.debian:
        purl = ("deb", "debian", used.debian, used.version)
    elif used.wheel:
        purl = ("pypi", None, used.wheel.partition("-")[0], used.version)
    elif url.startswith("https://github.com/"):
        owner, repository = [*url.removesuffix(".git").split("/"), ""][3:5]
        purl = ("github", owner, repository, used.commit or used.version) if repository else None
    properties = {"commit": used.commit} if used.commit else {}
    patches = read_patches(used).items()
    properties |= {f"patch {path.name}": sha256(text).hexdigest() for path, text in patches}
    public = url if url.startswith("http") else ""  # Any other names a folder of this machine.
    return Part(name, used.version, licence, properties, used.sha256, public, purl)


def _cyclonedx(
    key: str, whole: Part, parts: list[Part], files: list[Part], tools: list[Part]
) -> str:
    bom = Bom(serial_number=uuid5(NAMESPACE_URL, f"ndkiln:{key}"))
    bom.metadata.component = root = _component(whole, "library", "build")
    bom.metadata.tools.components = [_component(tool, "application", "tool") for tool in tools]
    sources = [_component(part, "library", "source") for part in parts]
    root.components = [_component(file, "file", "file") for file in files]
    bom.components = sources
    bom.register_dependency(root, sources)
    document = json.loads(JsonV1Dot6(bom).output_as_string())
    del document["metadata"]["timestamp"]
    return json.dumps(document, indent=2, sort_keys=True)


def _component(part: Part, kind: str, role: str) -> Component:
    origin = ExternalReferenceType("vcs" if "commit" in part.properties else "source-distribution")
    return Component(
        name=part.name,
        type=ComponentType(kind),
        version=part.version,
        bom_ref=f"{role}:{part.name}:{digest(part.properties)[:8]}",
        hashes=[HashType(alg=HashAlgorithm.SHA_256, content=part.sha256)] if part.sha256 else [],
        licenses=[LicenseFactory().make_from_string(part.licence)] if part.licence else [],
        purl=PackageURL(*part.purl) if part.purl else None,
        external_references=(
            [ExternalReference(type=origin, url=XsUri(part.url))] if part.url else []
        ),
        properties=[Property(name=f"ndkiln:{k}", value=v) for k, v in part.properties.items()],
    )
