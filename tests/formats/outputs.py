"""The same three words, in the layout of each tool."""

import json

SAID = [(0.5, 0.75, "lift"), (0.75, 1, "that"), (1.25, 1.875, "U-bolt")]
PIECES = [(0.5, 0.75, " lift"), (0.75, 1, " that"), (1.25, 1.5, " U"), (1.5, 1.875, "-bolt")]
TIERS = {
    "ann - words": SAID,
    "ann - phones": [(0.5, 0.6, "L"), (0.6, 0.75, "IH1")],
    "bo - words": [(2, 2.5, "yes")],
}


def textgrid(*tiers):
    lines = [f'"ooTextFile" "TextGrid" 0 9 <exists> {len(tiers)}']
    for name, rows in tiers:
        lines.append(f'"IntervalTier" "{name}" 0 9 {len(rows)}')
        lines += [f'{start} {end} "{label}"' for start, end, label in rows]
    return "\n".join(lines)


def elan_rows(said, forms, has_duration, has_header, has_frames=False):
    def cells(seconds):
        ms = round(seconds * 1000)
        clock = f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}"
        every = {"hh:mm:ss.ms": f"{clock}.{ms % 1000:03}", "ss.msec": ms / 1000, "msec": ms}
        chosen = {form: str(text) for form, text in every.items() if form in forms}
        return chosen | ({"PAL": f"{clock}:{ms % 1000 // 40:02}"} if has_frames else {})

    rows = [['"#file:///lab/take.wav -- offset: 0, duration: 00:00:09.000 / 9.000 / 9000"'], []]
    if has_header:
        names = ["Anfangszeit", "Endzeit", "Dauer"][: 2 + has_duration]
        rows.append([*(f"{name} - {form}" for name in names for form in cells(0)), "ann.words"])
    for start, end, label in said:
        times = [start, end, end - start][: 2 + has_duration]
        timed = [cell for time in times for cell in cells(time).values()]
        rows.append([*["ann.words", ""] * (not has_header), *timed, label])
    return lines(rows, "\t")


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def _cpp(start, end, text):
    return {"offsets": {"from": round(start * 1000), "to": round(end * 1000)}, "text": text}


def _words(rows, key="word", **more):
    return [{key: text, "start": start, "end": end, **more} for start, end, text in rows]


_TUPLES = [[*piece, 0.9] for piece in PIECES]
_TOKENS = [_cpp(*each) for each in [(0, 0, "[_BEG_]"), *PIECES, (2, 2, "[_TT_100]")]]
_JSON = {
    "whisper": {"segments": [{"tokens": [7, 8], "words": _words(PIECES)}]},
    "whisper-timestamped": {"segments": [{"words": _words([*SAID, (1, 1.25, "[*]")], "text")}]},
    "whisper-cpp": {"transcription": [_cpp(*each) for each in [(0, 0.5, ""), *PIECES]]},
    "whisper-cpp-full": {"transcription": [_cpp(0, 2, " lift that U-bolt") | {"tokens": _TOKENS}]},
    "whisper-transformers": {"chunks": [{"text": t, "timestamp": [a, b]} for a, b, t in PIECES]},
    "faster-whisper": {"segments": [{"start": 0.5, "end": 2, "words": _TUPLES}]},
    "faster-whisper-tuples": [[1, 0, 0.5, 2, " lift that U-bolt", [7], -0.2, 1, 0, _TUPLES, 0]],
    "gentle": {"transcript": "lift that U-bolt", "words": _words(SAID, case="success")},
    "mfa": {"tiers": {name: {"type": "interval", "entries": TIERS[name]} for name in TIERS}},
    "mfa-alone": {"tiers": {name[6:]: {"entries": TIERS[name]} for name in list(TIERS)[:2]}},
}
OUTPUTS = {
    **{f"{name}.json": json.dumps(content) for name, content in _JSON.items()},
    "mfa.TextGrid": textgrid(*TIERS.items()),
    "mfa.csv": "Begin,End,Label,Type,Speaker\n"
    + lines((*row, *name.split(" - ")[::-1]) for name, rows in TIERS.items() for row in rows),
    "gentle.csv": lines((text, text.lower(), start, end) for start, end, text in SAID),
    "whisper-cpp.csv": "start,end,text\n"
    + lines((round(a * 1000), round(b * 1000), f'" {text}"') for a, b, text in SAID),
    "nemo.ctm": lines((("d", 1, a, b - a, text, "NA lex NA") for a, b, text in SAID), " "),
    "audacity.txt": lines(SAID, "\t"),
    "elan.txt": elan_rows(SAID, {"hh:mm:ss.ms", "ss.msec"}, True, False),
    "elan-columns.txt": elan_rows(SAID, {"hh:mm:ss.ms", "ss.msec"}, True, True),
}
