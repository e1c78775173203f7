"""The built site on loopback, in Debian's Chromium."""

import importlib.util
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120_000  # milliseconds


@pytest.fixture(scope="session")
def addresses():
    """By whether the server isolates the page."""
    spec = importlib.util.spec_from_file_location("serve", ROOT / "web/serve.py")
    serve = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(serve)
    servers = {isolated: serve.make_server(0, isolated=isolated) for isolated in (True, False)}
    for server in servers.values():
        threading.Thread(target=server.serve_forever, daemon=True).start()
    yield {key: f"http://127.0.0.1:{server.server_port}/" for key, server in servers.items()}
    for server in servers.values():
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "install chromium"
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def isolated():
    return True


@pytest.fixture
def page(browser, addresses, isolated):
    """With its first sample open. It must raise no error, and fetch only the site's own files."""
    faults = []

    def watch(request):
        if request.method != "GET" or not request.url.startswith(addresses[isolated]):
            faults.append(f"{request.method} {request.url}")

    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        context.on("request", watch)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(addresses[isolated])
        expect(page.locator("#name")).to_have_text("Heated plate")
        assert page.evaluate("crossOriginIsolated") == isolated
        yield page
    assert not faults
