#!/usr/bin/env python3
"""Serve the built site on this machine, with the headers that allow it threads."""

import argparse
import contextlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SITE = Path(__file__).resolve().parent.parent / "build/web"


class PlainHandler(SimpleHTTPRequestHandler):
    extensions_map = {".mjs": "text/javascript", ".wasm": "application/wasm"}  # noqa: RUF012

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


class IsolatingHandler(PlainHandler):
    def end_headers(self) -> None:
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()


def make_server(port: int, *, isolated: bool) -> ThreadingHTTPServer:
    handler = IsolatingHandler if isolated else PlainHandler
    return ThreadingHTTPServer(("127.0.0.1", port), partial(handler, directory=SITE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free one")
    parser.add_argument("--no-isolation", action="store_true", help="as a plain static host would")
    args = parser.parse_args()
    if not (SITE / "index.html").exists():
        parser.error(f"{SITE} holds no site: run `make web`")
    try:
        server = make_server(args.port, isolated=not args.no_isolation)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {args.port}: {error}")
    print(f"sprax is at http://127.0.0.1:{server.server_port}/ until Ctrl-C", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
