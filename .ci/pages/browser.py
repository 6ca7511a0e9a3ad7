"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path
from typing import Any

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    # Back must load the page again and restore its controls, as it does once a page is evicted.
    "--disable-features=BackForwardCache",
    "--remote-debugging-pipe",
]
HEIGHT = 844
PATIENCE_SECONDS = 120


class Browser:
    def __init__(self, profile: Path) -> None:
        flags = [*FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads commands from descriptor 3, and answers on 4.
        script = 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null'
        self.log = profile.with_suffix(".log")
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                ["sh", "-c", script, os.environ.get("CHROMIUM", "chromium"), *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self.unread = b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.has_loaded = False
        self.exceptions: list[str] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Runtime.enable")

    def close(self) -> None:
        """Chromium ends when its commands do."""
        self.process.communicate(timeout=PATIENCE_SECONDS)

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        pipe = self.process.stdout.fileno()
        while b"\0" not in self.unread:
            is_ready = select.select([pipe], [], [], PATIENCE_SECONDS)[0]
            chunk = os.read(pipe, 1 << 20) if is_ready else b""
            if not chunk:
                raise RuntimeError(f"Chromium does not answer:\n{self.log.read_text()}")
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if message.get("method") == "Page.loadEventFired":
            self.has_loaded = True
        elif message.get("method") == "Runtime.exceptionThrown":
            self.exceptions.append(str(message["params"]["exceptionDetails"]))
        return message

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        command = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.calls:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    def load(self, method: str, **params: Any) -> None:
        self.has_loaded = False
        self.call(method, **params)
        while not self.has_loaded:
            self.receive()

    def open(self, page: Path) -> None:
        self.load("Page.navigate", url=page.as_uri())

    def back(self) -> None:
        history = self.call("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] - 1]
        self.load("Page.navigateToHistoryEntry", entryId=entry["id"])

    def resize(self, width: int) -> None:
        size = {"width": width, "height": HEIGHT}
        self.call("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, mobile=False, **size)

    def screenshot(self, path: Path, most_height: int) -> None:
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        width, height = self.evaluate("innerWidth"), min(size["height"], most_height)
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        picture = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(picture["data"]))
