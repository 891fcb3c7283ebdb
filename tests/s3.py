"""An S3 server on loopback, and a relay in front of it that cuts connections."""

import contextlib
import json
import os
import re
import socket
import socketserver
import subprocess
import sys
import threading


def environment(port):
    """Dummy credentials and one endpoint, so that no client looks anywhere else."""
    endpoint = f"http://127.0.0.1:{port}"
    return {
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": endpoint,
        "FSSPEC_S3": json.dumps({"endpoint_url": endpoint}),
    }


@contextlib.contextmanager
def moto_server():
    """Gives its port."""
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
        try:
            announced = (re.search(rb"//127\.0\.0\.1:([1-9]\d*)", line) for line in server.stderr)
            port = int(next(filter(None, announced))[1])
            threading.Thread(target=server.stderr.read, daemon=True).start()
            yield port
        finally:
            server.kill()


class Relay(socketserver.ThreadingTCPServer):
    """`cuts` says how many more downloads of a path are cut in mid-file."""

    daemon_threads = True
    target = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.cuts = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Connection(socketserver.BaseRequestHandler):
    allowance = float("inf")

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            threading.Thread(target=self.pass_requests, args=(upstream,), daemon=True).start()
            with contextlib.suppress(OSError):
                while self.allowance > 0 and (data := upstream.recv(1024)):
                    self.request.sendall(data)
                    self.allowance -= len(data)

    def pass_requests(self, upstream):
        with contextlib.suppress(OSError):
            while data := self.request.recv(65536):
                path = data.split()[1].decode() if data.startswith(b"GET ") else None
                if self.server.cuts.get(path):
                    self.server.cuts[path] -= 1
                    self.allowance = 3000
                upstream.sendall(data)
