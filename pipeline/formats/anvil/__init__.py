"""Anvil annotation files: the public interface.

words = Track.primary("g.words", [(0.0, 0.2, {"token": "the"}), (0.2, 0.6, {"token": "door"})])
mentions = Track.span("g.mentions", words, [(0, 1, {"referent": "D1"})])
write_anvil(Annotation.of([words, mentions], spec="corpus.xml"), "d01.anvil")
read_anvil("d01.anvil").tracks["g.mentions"].elements[0].end  # 0.6
"""

from pipeline.formats.anvil.reader import read_anvil
from pipeline.formats.anvil.writer import write_anvil
from pipeline.formats.model import Annotation, Element, Track, TrackType

__all__ = ["Annotation", "Element", "Track", "TrackType", "read_anvil", "write_anvil"]
