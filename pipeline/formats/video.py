"""Opening a user's video."""

from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

# No playlists, which would let a file name other files or addresses to be read in its place.
_FORMATS = "mov,avi,matroska,mpeg,mpegts,asf,flv,ogg,dv,mxf,wav,flac,mp3"
# Old files have tags that are not UTF-8. From version 19, PyAV accepts them and has no such option.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


def open_container(path: Path) -> InputContainer:
    # An absolute path, or FFmpeg would take the "a:" of "a:b.mp4" for a protocol.
    options = {"format_whitelist": _FORMATS}
    if path.suffix == ".wav":  # searching its samples for a hidden codec takes 20 times as long
        options["max_probe_packets"] = "1"
    video: InputContainer = av.open(str(path.absolute()), container_options=options, **_LENIENT)
    return video
