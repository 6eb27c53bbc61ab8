"""Fetching an encoder, from a hub that the test runs."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": "0" * 40, "ETag": "1" * 40, "Content-Length": "2"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


@pytest.mark.parametrize("timeout", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_a_file_is_fetched_even_with_an_endless_timeout(tmp_path, timeout):
    code = "from papeles.systems.neural.encoder.pretrained import import_hub_client; "
    code += "import_hub_client().hf_hub_download('some/encoder', 'config.json')"
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://localhost:{server.server_port}", "HF_HOME": str(tmp_path)}
        settings[timeout] = str(10**9)
        run = subprocess.run([sys.executable, "-c", code], env=os.environ | settings, capture_output=True, text=True)
        server.shutdown()
    assert [path.read_text() for path in tmp_path.rglob("config.json")] == ["{}"], run.stderr
