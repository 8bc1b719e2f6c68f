"""`situref check` on the largest files of word times that each reader takes, within 2 GB."""

from itertools import count
from pathlib import Path

from benchmarks.commands import python
from benchmarks.figures import Figure
from pipeline.formats.intervals import MAX_ELEMENTS

_CAP = 2 * 10**9
_CHECK = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, ({_CAP}, {_CAP}))
from pipeline.cli.main import main
print("refused" if main(["check", "."]) else "read")
"""
_MENTION = '<el index="0" start="0" end="1"><attribute name="referent">B</attribute></el>'
_TRACK = '<annotation><head/><body><track name="g.{}" type="primary">'
_END = "</track></body></annotation>"
# The MB to fill, and the text before, of and after the words, which are as short as can be.
_FILES = {
    "ctm": (16, "", "d g {0} 1 a\n", ""),
    "words.csv": (8, "start,end,word\n", "{0},{1},a\n", ""),
    "words.txt": (8, "", "{0}\t{1}\ta\n", ""),
    "words.json": (32, '{"tiers":{"words":{"entries":[[0,0,""]', ',[{0},{1},"a"]', "]}}}"),
    "g.words.json": (32, '[{"word":""}', ',{{"word":"a","start":{0},"end":{1}}}', "]"),
    "TextGrid": (
        64,
        '"ooTextFile" "TextGrid" 0 1 1 "IntervalTier" "g" 0 1 9e9\n',
        '{0} {1} "a"\n',
        "",
    ),
    "eaf": (
        64,
        "<ANNOTATION_DOCUMENT><TIME_ORDER>"
        + "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(300_000))
        + '</TIME_ORDER><TIER TIER_ID="g.words">',
        '<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{0}" TIME_SLOT_REF1="t{0}" '
        'TIME_SLOT_REF2="t{1}"><ANNOTATION_VALUE>a</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>'
        "</ANNOTATION>",
        "</TIER></ANNOTATION_DOCUMENT>",
    ),
    "anvil": (
        64,
        _TRACK.format("words"),
        '<el index="{0}" start="{0}" end="{1}"><attribute name="token">a</attribute></el>',
        _END,
    ),
}


def run(work: Path) -> list[Figure]:
    cases = [("ctm", 16, MAX_ELEMENTS), ("ctm", 119, None)]
    cases += [(ending, file[0], None) for ending, file in _FILES.items()]
    return [_figure(work / str(at), *case) for at, case in enumerate(cases)]


def _figure(folder: Path, ending: str, megabytes: int, words: int | None) -> Figure:
    folder.mkdir()
    (folder / "d.anvil").write_text(_TRACK.format("mentions") + _MENTION + _END, "utf-8")
    _, head, word, tail = _FILES[ending]
    with (path := folder / f"d.{ending}").open("wb") as file:
        room = (megabytes << 20) - len(tail) - file.write(head.encode())
        for number in range(words) if words else count():
            if (room := room - len(text := word.format(number, number + 1))) < 0:
                break
            file.write(text.encode())
        file.write(tail.encode())
    cost = python(folder, "-c", _CHECK)
    outcome = f"{cost.printed.split()[-1]} in {cost.seconds:.1f} s"
    label = f"peak memory for {path.name} of {path.stat().st_size / 2**20:.0f} MB, {outcome}"
    return Figure(label, cost.megabytes, "the cap", _CAP / 1e6, 1, "MB")
