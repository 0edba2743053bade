"""An Android library archive, with Prefab's headers and metadata, and its pom."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

from ..engine.context import Context
from ..engine.files import digest
from ..engine.step import Step
from .formats import write_zip
from .subject import Subject, files_of
lazy from ..checks.verify import RUNTIME_NOTE, verify

MANIFEST = """\
<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="{package}">
    <uses-sdk android:minSdkVersion="{api}" />
    <application>{drivers}
    </application>
</manifest>
"""
DRIVER = '\n        <uses-native-library android:name="{}" android:required="false" />'
POM = """\
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>{group}</groupId>
  <artifactId>{name}</artifactId>
  <version>{version}</version>
  <packaging>aar</packaging>
  <licenses>{licence}</licenses>
</project>
"""
METADATA = "META-INF/com/android/build/gradle/aar-metadata.properties"


@dataclass(frozen=True)
class Contents:
    api: int
    drivers: Sequence[str]
    """The OpenCL libraries that it may open. An app must declare them, from API 31."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """Prefab's, by library, each with its folder of headers. The others need the first."""
    classes: Step | None = None
    """Gives one jar."""
    keep_rules: str = ""
    """For code shrinkers."""


def aar(subject: Subject, contents: Contents, group: str) -> Step:
    name, version = subject.name, subject.version
    file, pom = (f"{name}-{version}.{suffix}" for suffix in ("aar", "pom"))
    licence = (
        f"<license><name>{escape(subject.licence)}</name></license>" if subject.licence else ""
    )
    drivers = "".join(map(DRIVER.format, contents.drivers))
    texts = {
        "AndroidManifest.xml": MANIFEST.format(
            package=f"{group}.{name}", api=contents.api, drivers=drivers
        ),
        "R.txt": "",
        METADATA: "aarFormatVersion=1.0\naarMetadataVersion=1.0\n",
        **({"proguard.txt": contents.keep_rules} if contents.keep_rules else {}),
    }
    pom_text = POM.format(group=group, name=name, version=version, licence=licence)

    def write(context: Context) -> None:
        results = {str(build.abi): Path(context.place(build.folder)) for build in subject.builds}
        members: dict[str, Path | bytes] = {key: text.encode() for key, text in texts.items()}
        write_zip(classes := context.work / "classes.jar", {})
        if contents.classes:
            [classes] = Path(context.place(contents.classes.folder)).glob("*.jar")
        members["classes.jar"] = classes
        for abi, result in results.items():
            members |= {f"jni/{abi}/{path.name}": path for path in result.glob("lib/*.so")}
            members |= files_of(result / "share/licenses", f"META-INF/licenses/{name}/")
        if contents.modules:
            members |= _prefab(subject, contents, results)
        with context.shared.budget:
            context.progress("packing")
            write_zip(context.out / file, members)
        (context.out / pom).write_text(pom_text, encoding="utf-8")
        _check(context.out / file, contents.api)

    inputs = {"texts": digest([texts, pom_text]), "modules": " ".join(contents.modules)}
    needs = [contents.classes] if contents.classes else []
    return subject.step("aar", None, write, [file, pom], inputs, needs)


def _prefab(
    subject: Subject, contents: Contents, results: Mapping[str, Path]
) -> dict[str, Path | bytes]:
    numbers = re.match(r"\d+(\.\d+){1,3}", subject.version)
    package = {"schema_version": 2, "name": subject.name, "dependencies": []}
    records: dict[str, object] = {
        "prefab/prefab.json": package | ({"version": numbers[0]} if numbers else {})
    }
    members: dict[str, Path | bytes] = {}
    main = next(iter(contents.modules))
    for module, headers in contents.modules.items():
        folder = f"prefab/modules/{module}"
        exported = [] if module == main else [f":{main}"]
        records[f"{folder}/module.json"] = {"export_libraries": exported, "android": {}}
        for abi, result in results.items():
            members |= files_of(result / headers, f"{folder}/include/") if headers else {}
            library = f"lib{module}.so"
            members[f"{folder}/libs/android.{abi}/{library}"] = result / "lib" / library
            records[f"{folder}/libs/android.{abi}/abi.json"] = {
                "abi": abi,
                "api": contents.api,
                "ndk": subject.request.chosen_ndk.major or 0,
                "stl": "c++_shared",
                "static": False,
            }
    return members | {name: json.dumps(value, indent=2).encode() for name, value in records.items()}


def _check(file: Path, api: int) -> None:
    verdict = verify(file, None, api)
    # In an app, one such library is enough to keep it off these devices.
    verdict.problems += (note for note in verdict.notes if note == RUNTIME_NOTE)
    verdict.raise_if_bad()
