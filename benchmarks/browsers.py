"""Starts the real browsers, for benchmarks and tests. Neither calls home."""

import socket
from pathlib import Path
from typing import Any

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-quic"]
# Without this in its environment, Firefox ignores the address that it is given for its settings.
FIREFOX_SWITCH = "MOZ_REMOTE_SETTINGS_DEVTOOLS"


def start_firefox(binary: str, folder: Path) -> Any:
    """Playwright drives only its own build. Downloads go to `folder/downloads`."""
    from marionette_driver.marionette import Marionette

    preferences = {
        "services.settings.server": "data:,#remote-settings-dummy/v1",
        "browser.download.dir": str(folder / "downloads"),
        "browser.download.folderList": 2,
        # A machine for tests has no sound card.
        "media.cubeb.force_mock_context": True,
    }
    return Marionette(
        bin=binary,
        port=free_port(),
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "firefox.log"),
        prefs=preferences,
    )


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
