"""A small exported study in one line, without Luigi or a model."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np
import soundfile

from pipeline.audit.export import export_sound, export_study, export_video
from pipeline.bundle.translation import load_translation
from pipeline.corpus.dialog import Recordings
from pipeline.corpus.settings import Settings
from pipeline.design import hearing
from pipeline.design.choices import offered
from pipeline.design.items import Item, Stimulus, select_items
from pipeline.design.keys import Key, Protocol, save_key
from pipeline.design.question import form_of
from pipeline.design.silencing import Silencing, with_cuts
from pipeline.design.trials import design_key
from tests.builders import small_dialog, worded, write_noise

SETTINGS = Settings(simulated=True)


@dataclass(frozen=True)
class Exported:
    """`out` holds bundles/ and clips/, and `study` holds keys/."""

    out: Path
    study: Path
    key: Key
    stimuli: dict
    media: dict
    settings: Settings
    warnings: list
    left_out: dict

    def bundle(self, judge="judge01"):
        return self.out / "bundles" / judge

    def url(self, judge="judge01"):
        return (self.bundle(judge) / "index.html").as_uri()

    def trials(self, judge="judge01"):
        return [trial for trial in self.key.trials if trial.judge == judge]


def items_of(dialog):
    """Each mention of one object by anyone but the follower, with a gap of just its own words."""
    return [
        Item(
            f"{dialog.name}-{m.speaker}-{round(m.span.start * 1000)}-{m.last - m.first}",
            *(dialog.name, m.speaker, m.referent, m.span, m.span, m.first, m.last),
        )
        for m in dialog.mentions
        if len(m.referents) == 1 and m.speaker != "follower"
    ]


def with_choices(item, dialog):
    things = offered(dialog, item.speaker, item.phrase.start)
    return replace(item, choices=tuple(thing.id for thing in things))


def wordings_of(dialog, item):
    said = dialog.words[item.speaker][item.first : item.last + 1]
    return worded(" ".join(word.text for word in said), "that one", "a thing in front")


def exported_study(
    folder,
    dialogs=2,
    *,
    judges=4,
    seed=0,
    max_items=300,
    audio=False,
    recordings=None,
    settings=SETTINGS,
    zipped=False,
    out="out",
    protocol="paper",
    items=None,
    question="prefer",
):
    """Export into `folder/<out>` and `folder/study`.

    `dialogs` are Dialogs, or a number of made-up ones with twelve items each. `audio` gives them
    noise as their sound; `recordings`, by dialog, name files already in `folder/corpus`. A second
    export into the same folder needs another `out`, or the first one removed. `items` stand in for
    those of `items_of`.
    """
    folder = Path(folder)
    corpus, out = folder / "corpus", folder / out
    corpus.mkdir(parents=True, exist_ok=True)
    if isinstance(dialogs, int):
        dialogs = [small_dialog(f"d{number + 1:02}") for number in range(dialogs)]
    items = items or [item for one in dialogs for item in items_of(one)]
    if form_of(question).HIDES_TARGET:
        items = [
            with_choices(item, *(d for d in dialogs if d.name == item.dialog)) for item in items
        ]
    items = select_items(items, max_items, seed).items
    stimuli, media, wordings = {}, {}, {}
    for number, dialog in enumerate(dialogs):
        own = tuple(item for item in items if item.dialog == dialog.name)
        if not own:
            continue
        files = (recordings or {}).get(dialog.name, Recordings())
        if audio:
            files = replace(files, audio=f"{number}.wav")
            end = max(words[-1].span.end for words in dialog.words.values())
            write_noise(corpus / files.audio, end + 1)
        stimuli[dialog.name] = Stimulus(dialog, files, own)
        wordings |= {item.id: wordings_of(dialog, item) for item in own}
    # The aligner may take noise for a short word, and would then widen that one gap.
    with patch.object(hearing, "locate", (lambda *_: {}) if audio else hearing.locate):
        stimuli, left_out = with_cuts(stimuli, corpus, settings, Protocol(protocol))
    items = [item for stimulus in stimuli.values() for item in stimulus.items]
    for number, (name, stimulus) in enumerate(stimuli.items()):
        if stimulus.is_played:
            media[name], plan = out / ".state" / "media" / str(number), Silencing.of(stimulus)
            export_sound(corpus, plan, name, media[name])
            export_video(corpus, plan, name, media[name], media[name])
    texts = load_translation(corpus, settings.language, question).texts.for_page()
    design = (judges, seed, "trees", settings.simulated, Protocol(protocol))
    key = design_key(items, wordings, *design, question, texts, settings.study.scales)
    save_key(folder / "study", key)
    warnings = export_study(key, stimuli, media, corpus, settings, out, zipped)
    return Exported(out, folder / "study", key, stimuli, media, settings, warnings, left_out)


def write_video(path, seconds, sound=None, tags=()):
    """A small grey H.264 video, with the mono WAV `sound` as its track."""
    with av.open(str(path), "w") as container:
        container.metadata.update(tags)
        picture = container.add_stream("libx264", rate=5, width=64, height=48, pix_fmt="yuv420p")
        if sound:
            samples, rate = soundfile.read(sound, dtype="float32")
            track = container.add_stream("aac", rate=rate, layout="mono")
            frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
            frame.sample_rate, frame.pts = rate, 0
            container.mux(track.encode(frame) + track.encode())
        for _ in range(round(seconds * 5)):
            grey = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 128, np.uint8), format="rgb24")
            container.mux(picture.encode(grey))
        container.mux(picture.encode())


def write_picture(path, grey=128):
    frame = av.VideoFrame.from_ndarray(np.full((30, 40, 3), grey, np.uint8), format="rgb24")
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 40, 30, "rgb24"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(map(bytes, encoder.encode(frame) + encoder.encode())))


def page_data(bundle):
    text = (bundle / "index.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'id="situref-data">(.*?)</script>', text)[1])
