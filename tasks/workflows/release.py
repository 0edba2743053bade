"""The workflow of a release. It takes nothing from a cache, which others could have written."""

from ..sources.pins import Pins
from . import parts
from .parts import Yaml, expression, job, run, use

ABIS = ("arm64-v8a", "armeabi-v7a", "x86_64")
PACKAGES = {"acl": "", "armnn": "--parser --delegate", "jocl": ""}


def release(pins: Pins) -> Yaml:
    words = 'read -r -a flags <<< "$FLAGS"'
    request = f'"${{flags[@]}}" --profile {pins.default_aar} --abi "$ABI"'
    package = run(
        "Package",
        words,
        *(f'invoke package.{kind} "$NAME" {request}' for kind in ("aar", "archive", "sbom")),
        "python -m ci.prefab out/*-aar/*.aar",
        "mkdir dist",
        "cp out/*-aar/* out/*/*-archive/* out/*/*-sbom/* dist/",
    )
    packaged = [{"name": n, "flags": flags, "abi": ",".join(ABIS)} for n, flags in PACKAGES.items()]
    handed_on = parts.upload(expression("format('dist-{0}', matrix.name)"), "dist")
    publish = [
        parts.download("dist-*", "dist"),
        run("Checksums", "(cd dist && sha256sum -- *) > SHA256SUMS"),
        use("attest", {"subject-checksums": "SHA256SUMS"}),
        run(
            "Publish",
            'gh release create "$GITHUB_REF_NAME" SHA256SUMS dist/* --verify-tag --generate-notes',
            env={
                "GH_TOKEN": expression("github.token"),
                "GH_REPO": expression("github.repository"),
            },
        ),
    ]
    env = parts.from_matrix("name", "flags", "abi")
    writes = dict.fromkeys(("contents", "id-token", "attestations"), "write")
    jobs = {
        "package": job([*parts.set_up(), package, handed_on], 300, packaged, env=env),
        "publish": job(publish, 20, needs="package", permissions=writes),
    }
    return parts.workflow("Release", {"push": {"tags": ["v*"]}}, jobs)
