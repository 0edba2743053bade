"""Times getting the real ACL from a shared store against building it, and builds it elsewhere."""

from dataclasses import replace
from pathlib import Path

from tasks.engine.errors import Failed
from tasks.engine.files import file_digest
from tasks.engine.step import Command

from ..nginx import TOKEN, nginx
from ..programs import servers
from .timing import REQUEST, Bench


def bench(timed: Bench) -> None:
    root = timed.run.home.root
    timed.provide([REQUEST.step("acl"), servers])

    def on(machine: str, *flags: str, **env: str) -> Command:
        command = timed.invoke("build.acl", *flags, home=root / machine, offline=False)
        return replace(command, env={**command.env, **env})

    with nginx(timed.run.store.result(servers), root / "nginx") as url:
        store = {"NDKILN_REMOTE_CACHE": url, "NDKILN_REMOTE_CACHE_TOKEN": TOKEN}
        cold = timed.measure(timed.invoke("build.acl"))
        uploading = timed.measure(on(".", "--upload", **store))
        timed.time("from the store, into an empty home", [on("machine B", **store)])
        timed.record("a cold build", cold)
        timed.record("its upload", uploading)
    sizes = (path.stat().st_size for path in root.glob("nginx/served/cas/*"))
    timed.figures["bytes in the store"] = sum(sizes)
    timed.time("a cold build in other folders", [on("machine C/far away")])
    built, *others = (_digests(root / name) for name in (".", "machine B", "machine C/far away"))
    if not built or any(other != built for other in others):
        raise Failed(f"The libraries differ between the machines: {built}, {others}")
    timed.figures["identical on all three"] = ", ".join(built)


def _digests(home: Path) -> dict[str, str]:
    return {path.name: file_digest(path) for path in sorted(home.glob("out/*/acl/lib/*"))}
