"""Shorthands for the tests of loading and checking."""

from pipeline.checking.dialogs import load_checked
from pipeline.loading.discovery import discover
from pipeline.loading.reader import CorpusReader
from pipeline.loading.settings_file import load_settings
from tests.builders import make_dialog

SCRIPT = "giver: press [the red button|B1] / follower: okay / giver: [it|B1|AGENT|subject] glows"
DIALOG = make_dialog(SCRIPT)


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="")


def load(folder, name="d01"):
    settings = load_settings(folder)
    return load_checked(CorpusReader(folder, settings), discover(folder, settings).dialogs[name])


def clean(folder, name="d01"):
    loaded = load(folder, name)
    assert loaded.problems == ()
    return loaded.dialog


def told(loaded, severity, *parts):
    """The one problem of this severity that has all the parts in its text."""
    found = [p for p in loaded.problems if p.severity == severity]
    found = [p for p in found if all(part in str(p) for part in parts)]
    assert len(found) == 1, "\n".join(map(str, loaded.problems))
    assert severity == "warning" or loaded.dialog is None
    return found[0]


def word_rows(dialog, speaker):
    return [(w.span.start, w.span.end, {"token": w.text}) for w in dialog.words[speaker]]


def textgrid(tiers):
    """Praat's short form of {name: [(start, end, label)]}."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 99, "<exists>"]
    lines.append(len(tiers))
    for name, rows in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, 99, len(rows)]
        for start, end, label in rows:
            lines += [start, end, f'"{label}"']
    return "\n".join(map(str, lines)) + "\n"


def tier(dialog, speaker, shift=0.0):
    return [(w.span.start + shift, w.span.end + shift, w.text) for w in dialog.words[speaker]]


def ctm(dialog, channels):
    return "".join(
        f"d01 {channel} {word.span.start} {word.span.duration:.3f} {word.text}\n"
        for channel, speaker in channels.items()
        for word in dialog.words[speaker]
    )


# DIALOG's mentions as a primary track, for dialogs whose words lie in another file.
MENTIONS = [
    (1.3, 2.2, {"referent": "B1"}),
    (3.7, 4.0, {"referent": "B1", "role": "AGENT", "subject": "true"}),
]
