"""A web server on loopback that serves a folder, with ranges and with faults on request."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Range"]))
        server.logins.append(self.headers["Authorization"])
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, threading.Event):
            fault.wait()
            fault = None
        path = server.folder / urlsplit(self.path).path.lstrip(
            "/"
        )  # A proxy is sent the whole URL.
        if isinstance(fault, int) or not path.is_file():
            self.send_error(fault or 404)
            return
        data = path.read_bytes()
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers["Range"] or "")
        start = int(wanted[1]) if wanted and fault != "no ranges" else 0
        if start >= len(data) > 0:
            self.send_error(416)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        if fault == "labelled gzip":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(data[start : (start + len(data)) // 2 if fault == "cut" else None])

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.faults, server.requests = folder, [], []
        server.logins = []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
