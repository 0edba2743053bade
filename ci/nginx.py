"""A real nginx on loopback, as a shared store that takes one token."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TOKEN = "not-a-secret"
CONFIGURATION = """\
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log access.log;
  {temporary}
  server {{
    listen 127.0.0.1:{port};
    root served;
    client_max_body_size 0;
    dav_methods PUT;
    create_full_put_path on;
    {guard}
    sendfile on;
    location /broken/ {{ return 500; }}
    location /slow/ {{ limit_rate 1; alias served/; }}
  }}
}}
"""


@contextmanager
def nginx(programs: Path, folder: Path, public: bool = False) -> Iterator[str]:
    """Yield its URL. It serves `folder`/served, fails below /broken and crawls below /slow."""
    (folder / "served").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path temporary;" for kind in kinds)
    guard = "" if public else f'if ($http_authorization != "Bearer {TOKEN}") {{ return 401; }}'
    text = CONFIGURATION.format(port=port, guard=guard, temporary=temporary)
    (folder / "nginx.conf").write_text("user root;\n" * (not os.geteuid()) + text)
    argv = [programs / "usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(list(map(str, argv))) as server:
        try:
            while server.poll() is None and not (folder / "nginx.pid").exists():
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
