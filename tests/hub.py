"""A stand-in for the Hugging Face hub, on this computer, that can misbehave."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

from inlier.engine.networks.catalogue import PUBLISHED, Pinned


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        hub.requests.append((name, start))
        fault = hub.fault if name == "model.safetensors" else None
        start = 0 if fault == "no ranges" else start
        status, body = 206 if start else 200, hub.files[self.path][start:]
        if fault in ("page", "refusal"):
            status, body = 200 if fault == "page" else 403, b"<html>Please sign in</html>"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write({"cut": body[: len(body) // 2], "garbled": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@contextmanager
def serving(folders, monkeypatch):
    """Publish the tiny networks in `folders`, in place of the real ones."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.files, hub.requests, hub.fault = {}, [], None
        for network, folder in folders.items():
            published = PUBLISHED[network]
            files = {name: (folder / name).read_bytes() for name in published.files}
            pinned = {name: Pinned(len(data), hashlib.sha256(data).hexdigest()) for name, data in files.items()}
            monkeypatch.setitem(PUBLISHED, network, published._replace(files=pinned))
            hub.files |= {f"/{published.repository}/resolve/{published.revision}/{n}": d for n, d in files.items()}
        address = f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
        yield hub
        hub.shutdown()
