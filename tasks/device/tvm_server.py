"""TVM's RPC server on a device, with its port forwarded to this machine."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass

from ..engine.errors import Failed, KilnError
from ..engine.process import Watch
from ..engine.step import Command
from ..recipes.tvm_build import SERVER
from .session import Session, ending
from .shell import ANSWER

BOUND = re.compile(rb"bind to \S+:(-?\d+)\s")


@dataclass(frozen=True)
class Server:
    session: Session
    port: int
    key: str

    @property
    def script(self) -> str:
        """It runs any code that a client sends, so it listens on loopback alone."""
        options = {"host": "127.0.0.1", "port": self.port, "port-end": self.port + 1}
        options |= {"work-dir": self.session.scratch, **({"key": self.key} if self.key else {})}
        arguments = (f"--{name}={value}" for name, value in options.items())
        return self.session.script(f"lib/{SERVER}", ["server", *arguments], "2>&1")

    @property
    def forward(self) -> Command:
        return self._forward("--no-rebind", f"tcp:{self.port}")

    def serve(self) -> None:
        """Returns only by an error or by Ctrl-C."""
        session, said = self.session, bytearray()

        def is_progress(piece: bytes) -> bool:
            if not BOUND.search(said):
                said.extend(piece)
                if (found := BOUND.search(said)) and int(found[1]) == self.port:
                    session.say(f"TVM's RPC server is at 127.0.0.1:{self.port}. Ctrl-C stops it.")
                elif found:  # With its port taken it would go on, and serve nobody.
                    session.stop()
            return True

        if (result := session.device.run(self.forward, ANSWER)).status:
            raise Failed(
                f"Cannot forward port {self.port}: {result.first_error}\nGive another --port."
            )
        try:
            result = session.attempt(self.script, Watch(math.inf, is_progress))
        finally:
            with suppress(KilnError):
                session.device.run(self._forward("--remove"), ANSWER)
        if (found := BOUND.search(result.stdout)) and int(found[1]) != self.port:
            raise Failed(
                f"Port {self.port} is in use on {session.device.serial}. Give another --port."
            )
        session.save_logcat()
        raise Failed(
            "\n  ".join(
                [f"{SERVER} {ending(result, math.inf)}:", result.first_error, *session.logs]
            )
        )

    def _forward(self, option: str, *remote: str) -> Command:
        return self.session.device.adb_command("forward", option, f"tcp:{self.port}", *remote)
