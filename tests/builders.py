"""Dialogs and corpus folders in a line or two.

A script is turns parted by " / ", each `speaker: words`. In the words:

    [the red button|B1]           a mention; they nest; `|B1,B2` is a set
    [it|B1|AGENT|subject]         with a role, as the subject
    [that|B1|exclude=vague]       also det=, head= and mod=
    {press it}                    an annotated unit
    <0.8>                         a pause of that many seconds

The first word starts at 1 s, each lasts 0.3 s, and 0.6 s pass between turns.
"""

import csv
import random
import re
import wave
from pathlib import Path
from xml.etree import ElementTree

from pipeline.corpus.dialog import Dialog, Mention, Unit, Word
from pipeline.corpus.frame import Det, Head, Mod, Role
from pipeline.corpus.scene import Pose, Scene, SceneObject, Wall
from pipeline.design.trials import Wordings
from pipeline.span import Span

START, WORD, TURN_GAP = 1.0, 0.3, 0.6
RATE = 8000
_PIECE = re.compile(r"[\[{}]|\|[^\]]*\]|<[\d.]+>|[^\s\[{}|]+")
_OPTIONS = {"det": Det, "head": Head, "mod": Mod, "role": Role, "exclude": str}


def make_dialog(script, name="d01", *, objects=(), walls=(), poses=(), typed=False):
    words, mentions, units, opened = {}, [], [], []
    time = START
    for turn in script.split(" / "):
        speaker, _, text = (part.strip() for part in turn.partition(":"))
        said = words.setdefault(speaker, [])
        for piece in _PIECE.findall(text):
            if piece in ("[", "{"):
                opened.append(len(said))
            elif piece == "}" or piece[0] == "|":
                first = opened.pop()
                extent = (speaker, Span(said[first].span.start, said[-1].span.end))
                if piece == "}":
                    units.append(Unit(*extent, first, len(said) - 1))
                else:
                    mentions.append(Mention(*extent, first, len(said) - 1, **_labels(piece[1:-1])))
            elif re.fullmatch(r"<[\d.]+>", piece):
                time = round(time + float(piece[1:-1]), 3)
            else:
                said.append(Word(Span(time, round(time + WORD, 3)), piece))
                time = said[-1].span.end
        time = round(time + TURN_GAP, 3)

    def order(part):
        return part.span.start, -part.span.end

    return Dialog(
        name,
        {speaker: tuple(words[speaker]) for speaker in sorted(words)},
        tuple(sorted(mentions, key=order)),
        tuple(sorted(units, key=order)),
        Scene(tuple(objects), tuple(walls), tuple(poses)),
        typed,
    )


def _labels(text):
    referents, *options = text.split("|")
    labels = {"referents": tuple(filter(None, referents.split(",")))}
    for option in options:
        key, _, value = option.rpartition("=")
        if option == "subject":
            labels["subject"] = True
        else:
            labels[key or "role"] = _OPTIONS[key or "role"](value)
    if "role" in labels:
        labels.setdefault("subject", False)
    return labels


def write_anvil_tracks(path, tracks, head=""):
    """Write {name: rows} or {(name, parent): rows}; a row is (start, end, {attribute: value}).

    Under a parent, start and end are its indices. A value (track, index), or a list of them, is a
    link. This shares no code with the product's writer.
    """
    root = ElementTree.fromstring(f"<annotation><head>{head}</head></annotation>")
    body = ElementTree.SubElement(root, "body")
    for key, rows in tracks.items():
        named = {"name": key, "type": "primary"}
        if isinstance(key, tuple):
            named = {"name": key[0], "type": "span", "ref": key[1]}
        track = ElementTree.SubElement(body, "track", named)
        for index, (start, end, attributes) in enumerate(rows):
            el = ElementTree.SubElement(
                track, "el", index=str(index), start=str(start), end=str(end)
            )
            for name, value in attributes.items():
                attribute = ElementTree.SubElement(el, "attribute", name=name)
                if isinstance(value, str):
                    attribute.text = value
                    continue
                for to, number in value if isinstance(value, list) else [value]:
                    link = {"ref-track": to, "ref-index": str(number)}
                    ElementTree.SubElement(attribute, "value-link", link)
    ElementTree.indent(root)
    Path(path).write_bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def dialog_tracks(dialog):
    """The dialog in the default scheme, as `write_anvil_tracks` takes it."""
    tracks = {}
    for speaker, words in dialog.words.items():
        parent = f"{speaker}.words"
        tracks[parent] = [(w.span.start, w.span.end, {"token": w.text}) for w in words]
        for kind, parts in (("mentions", dialog.mentions), ("units", dialog.units)):
            if rows := [(p.first, p.last, _attributes(p)) for p in parts if p.speaker == speaker]:
                tracks[f"{speaker}.{kind}", parent] = rows
    return tracks


def _attributes(part):
    if isinstance(part, Unit):
        return {}
    values = {name: getattr(part, name) for name in _OPTIONS}
    values |= {"referent": ",".join(part.referents), "subject": part.subject and "true"}
    return {name: str(value) for name, value in values.items() if value}


def write_corpus(folder, dialogs, settings_text="", audio=False):
    """Write each dialog with its own scene tables, and with noise as its audio if asked."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if any(dialog.typed for dialog in dialogs) and "times" not in settings_text:
        settings_text = 'times = "nominal"\n' + settings_text
    if settings_text:
        (folder / "corpus.toml").write_text(settings_text, encoding="utf-8")
    for dialog in dialogs:
        write_anvil_tracks(folder / f"{dialog.name}.anvil", dialog_tracks(dialog))
        scene = dialog.scene
        tables = {
            "objects": [_object_row(row) for row in scene.objects],
            "walls": [{k: getattr(w, k) for k in ("x1", "y1", "x2", "y2")} for w in scene.walls],
            "pose": [
                {k: getattr(p, k) for k in ("time", "x", "y", "heading")} for p in scene.poses
            ],
        }
        for kind, rows in tables.items():
            if rows:
                _write_rows(folder / f"{dialog.name}.{kind}.csv", rows)
        if audio:
            write_noise(folder / f"{dialog.name}.wav", _end(dialog) + 1)
    return folder


def _end(dialog):
    return max(words[-1].span.end for words in dialog.words.values())


def _object_row(row):
    named = {k: getattr(row, k) for k in ("id", "category", "x", "y", "name", "speaker", "image")}
    return {**named, "from": row.since, "until": row.until, **row.extra}


def _write_rows(path, rows):
    columns = dict.fromkeys(k for row in rows for k in row if row[k] not in (None, ""))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(columns), extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def as_workbook(table):
    """In place of a CSV file, with numbers as Excel would hold them."""
    from openpyxl import Workbook

    book = Workbook()
    for row in csv.reader(table.read_text("utf-8").splitlines()):
        book.active.append([int(cell) if re.fullmatch(r"[1-9]\d?", cell) else cell for cell in row])
    table.unlink()
    book.save(table.with_suffix(".xlsx"))
    return table.with_suffix(".xlsx")


def write_noise(path, seconds):
    """16-bit mono noise, the same for the same file name."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(random.Random(Path(path).name).randbytes(2 * round(seconds * RATE)))


OBJECTS = (
    SceneObject("B1", "button", 4.0, 1.0),
    SceneObject("B2", "button", 4.0, -2.0),
    SceneObject("C1", "cabinet", -3.0, 3.0),
    SceneObject("C2", "cabinet", 8.0, 0.0),
    SceneObject("D1", "door", 0.0, 5.0),
    SceneObject("D2", "door", 1.0, -5.0),
)
WALLS = (Wall(6.0, -3.0, 6.0, 3.0),)
_FIRST = ("the {}", "the {}", "a {}", "the red {}", "the {} on the left", "that {}")
_LATER = ("it", "it", "it", "that", "that one", "the {}")


def small_dialog(name, seed=0):
    """Twelve targets: each object is introduced and then mentioned again."""
    rng = random.Random(f"{seed} {name}")
    turns = []
    for thing in rng.sample(OBJECTS, len(OBJECTS)):
        first, later = (rng.choice(forms).format(thing.category) for forms in (_FIRST, _LATER))
        again = rng.choice(("now open [{}|{}]", "[{}|{}] is near you")).format(later, thing.id)
        reply = rng.choice(("okay", "yeah", f"i see [it|{thing.id}]"))
        turns += [f"giver: go to [{first}|{thing.id}]", f"follower: {reply}", f"giver: {again}"]
    script = " / ".join(turns)
    poses = [
        Pose(float(time), rng.randint(-20, 20) / 10, rng.randint(-20, 20) / 10, rng.randrange(360))
        for time in range(int(_end(make_dialog(script))) + 2)
    ]
    return make_dialog(script, name, objects=OBJECTS, walls=WALLS, poses=poses)


def small_corpus(folder, dialogs=6, seed=0, audio=False):
    """Dialogs d01, d02... that share objects.csv and walls.csv."""
    made = [small_dialog(f"d{number:02}", seed) for number in range(1, dialogs + 1)]
    settings = 'format = 1\nsimulated = true\ndirectors = ["giver"]\n'
    folder = write_corpus(folder, made, settings, audio)
    for dialog in made:
        for table in ("objects.csv", "walls.csv"):
            (folder / f"{dialog.name}.{table}").replace(folder / table)
    return folder


def worded(human, system, random, borrowed=False):
    texts = {"human": human, "system": system, "random": random}
    return Wordings(texts, frozenset(["system"] if borrowed else []))
