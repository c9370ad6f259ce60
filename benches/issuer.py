"""An OAuth issuer on loopback, with just enough to sign a token and publish its key."""

import base64
import json
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


def encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def openssl(*words: str | Path, stdin: bytes = b"") -> bytes:
    return subprocess.run(["openssl", *words], input=stdin, capture_output=True, check=True).stdout


class Issuer:
    def __init__(self, folder: Path) -> None:
        self.key = folder / "issuer.pem"
        openssl("genrsa", "-out", self.key, "2048")
        modulus = openssl("rsa", "-in", self.key, "-noout", "-modulus").decode().strip().removeprefix("Modulus=")

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.send_response_only(200)
                self.end_headers()
                self.wfile.write(json.dumps(document).encode())

        server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{server.server_port}"
        # One document serves as both the metadata and the key set.
        public = {"kty": "RSA", "n": encode(bytes.fromhex(modulus)), "e": "AQAB"}
        document = {"issuer": self.url, "jwks_uri": self.url, "keys": [public]}
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def token(self, audience: str) -> str:
        claims = {"iss": self.url, "aud": audience, "exp": int(time.time()) + 3600, "sub": "a", "groups": ["editors"]}
        signed = ".".join(encode(json.dumps(part).encode()) for part in [{"alg": "RS256"}, claims])
        return f"{signed}.{encode(openssl('dgst', '-sha256', '-sign', self.key, stdin=signed.encode()))}"
