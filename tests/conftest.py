import shutil
import signal

import pytest

import support


def pytest_sessionstart():
    # A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if support.IN_CI and not support.SHARED.is_dir():
        raise pytest.UsageError(support.NO_SHARED)


@pytest.fixture
def cli():
    return support.run_in_process


# Playwright's event loop occupies the thread while it lives, so it must not outlast a module.
@pytest.fixture(scope="module")
def chromium():
    """The system's Chromium, as a Playwright browser that can resolve no host but this one."""
    executable = shutil.which("chromium")
    if executable is None:
        support.unavailable("chromium is not installed")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        support.unavailable("playwright is not installed")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=[only_loopback])
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(chromium):
    """A blank, offline page in Chromium."""
    context = chromium.new_context(offline=True)
    yield context.new_page()
    context.close()
