"""Every recipe, by the name of its task."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..engine.step import Step
from . import acl, armnn, blas, cmake, flatbuffers, jar, jocl, nnlib, tflite, tflite_schema, tvm
from .acl_options import AclOptions
from .armnn_options import ArmnnOptions
from .armnn_versions import mismatches
from .flags import NoOptions
from .hexagon import SdkOptions
from .request import Request


@dataclass(frozen=True)
class Recipe[Options]:
    plan: Callable[[Request, Options], Sequence[Step]]
    options: type[Options]
    warnings: Callable[[Request, Options, Callable[[Step], Path | None]], Iterable[str]] | None = (
        None
    )
    """Said before anything is built. It may ask for a source's folder."""
    settings: Callable[[Path], Mapping[str, str]] | None = None
    """The environment variables with which a result in this folder is used."""


RECIPES: dict[str, Recipe[Any]] = {
    "acl": Recipe(acl.plan, AclOptions),
    "armnn": Recipe(armnn.plan, ArmnnOptions, mismatches),
    "clblas": Recipe(blas.plan_clblas, NoOptions),
    "clblast": Recipe(blas.plan_clblast, NoOptions),
    "cmake": Recipe(cmake.plan, NoOptions),
    "flatbuffers": Recipe(flatbuffers.plan, NoOptions),
    "hexagon-controller": Recipe(nnlib.plan_controller, SdkOptions),
    "hexagon-skel": Recipe(nnlib.plan_skel, nnlib.SkelOptions),
    "jocl": Recipe(jocl.plan, NoOptions),
    "jocl-jar": Recipe(jar.plan, jar.JarOptions),
    "joclblas": Recipe(jocl.plan_blas, NoOptions),
    "joclblast": Recipe(jocl.plan_blast, NoOptions),
    "sample-backend": Recipe(armnn.plan_sample, ArmnnOptions, mismatches),
    "tflite": Recipe(tflite.plan, NoOptions),
    "tflite-schema": Recipe(tflite_schema.plan, NoOptions),
    "tvm-hexagon-api": Recipe(tvm.plan, tvm.TvmOptions, settings=tvm.settings),
}
