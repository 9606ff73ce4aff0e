"""The real server on a free port, with httpx or Chromium in front of it."""

import os
import shutil
import threading

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from holdfast.web.server import listen, server_for, site_on
from tests.web.driving import Tab

expect.set_options(timeout=30_000)


@pytest.fixture
def serve():
    """Serve a folder until the test ends."""
    running = []

    def start(folder):
        listener = listen(0)
        site = site_on(listener, folder)
        server = server_for(site)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        running.append((server, thread, listener))
        return site

    yield start
    for server, thread, listener in running:
        server.should_exit = True
        thread.join()
        listener.close()


@pytest.fixture
def site(serve, repo):
    return serve(repo.root)


@pytest.fixture
def client(site):
    """Sends the token with every request. Other fields go in `params`."""
    base = f"http://127.0.0.1:{site.port}"
    options = {"trust_env": False, "verify": False, "follow_redirects": True, "timeout": 120}
    with httpx.Client(base_url=base, params={"token": site.token}, **options) as client:
        yield client


# Not for the whole session: Playwright keeps an event loop running, which other tests would find in their way.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("HOLDFAST_TEST_ALL") else pytest.skip)("no Chromium: `.ci/browser` installs it")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def tab(browser, site):
    """A browser tab. A script's error, a breach of the policy or a request to another site fails the test."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        tab = Tab(context.new_page(), site)
        yield tab
        assert tab.faults == []
