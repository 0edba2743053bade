"""The C++ header of TensorFlow Lite's schema."""

from pathlib import Path

from ..builders.install import copy
from ..engine.context import Context
from ..engine.errors import BadRequest
from ..engine.step import OUT, Command, Step
from ..toolchains.abis import ABIS
from .flags import NoOptions
from .flatbuffers import flatbuffers
from .native import logic
from .request import Request
from .tflite import HEADER_FOLDERS

SCHEMA_FOLDERS = [f"{folder}/schema" for folder in HEADER_FOLDERS]


def plan(request: Request, _: NoOptions) -> list[Step]:
    """Generate the C++ header of TensorFlow Lite's schema. It is the same for every ABI."""
    request.abis(list(ABIS.values()), "The schema")
    return [schema(request)]


def schema(request: Request) -> Step:
    source, flatc = request.step("tensorflow"), flatbuffers(request)
    flags = ("-c", "--gen-object-api", "--reflect-types", "--reflect-names")
    command = Command((f"{flatc.folder}/bin/flatc", *flags, "schema.fbs"), cwd=f"{OUT}/include")

    def generate(context: Context) -> None:
        tree = Path(context.place(source.folder))
        places = [tree / folder / "schema.fbs" for folder in SCHEMA_FOLDERS]
        if not (found := next(filter(Path.is_file, places), None)):
            raise BadRequest(f"{tree} has no schema.fbs in {' or '.join(SCHEMA_FOLDERS)}.")
        copy(found, context.out / "include/schema.fbs")  # The parser's tests embed it.
        context.run(command)

    inputs, outputs = {"recipe": logic(__file__)}, ("include/schema_generated.h",)
    return Step("tflite-schema", "host", inputs, generate, (source, flatc), (command,), outputs)
