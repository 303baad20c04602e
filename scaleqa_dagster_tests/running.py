"""Real servers and a real browser, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
from playwright.sync_api import sync_playwright

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def wait_for(condition, seconds=480):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.5)
    return result


@contextmanager
def serving(scaleqa, command, *options):
    """Runs `scaleqa ui` or `scaleqa serve`, and gives its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"http://127.0.0.1:{port}"

    def answers():
        assert process.poll() is None
        with suppress(httpx.TransportError):
            return httpx.get(address)

    arguments = [
        sys.executable,
        "-m",
        "scaleqa_dagster",
        command,
        "--port",
        str(port),
        "--home",
        scaleqa.root,
        *options,
    ]
    # The daemon, the browser and a run share the cores, and PyTorch's threads wait badly for each other.
    process = subprocess.Popen(arguments, env=os.environ | {"OMP_NUM_THREADS": "1"}, start_new_session=True)
    try:
        wait_for(answers)
        yield address
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "the slow tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic", LOOPBACK_ONLY])


def new_page(browser, address, width=1500):
    page = browser.new_page(base_url=address, viewport={"width": width, "height": 900})
    page.set_default_timeout(60_000)
    return page
