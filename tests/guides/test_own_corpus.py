import csv
import tomllib
from fractions import Fraction

import av
import numpy as np
from praatio import textgrid

from pipeline.media.levels import peak_levels
from pipeline.media.mp4 import WINDOW_MARGIN
from pipeline.span import Span
from tests.analysing import targets_of
from tests.builders import OBJECTS, small_dialog, write_anvil_tracks
from tests.guides.following import blocks, shell
from tests.study.builders import page_data

NAMES = {"giver": "Tutor", "follower": "Student"}
RATE = 16_000


def write_session(folder, dialog):
    seconds = len(dialog.scene.poses)
    grid, tracks = textgrid.Textgrid(), {}
    for speaker, name in NAMES.items():
        words = [(word.span.start, word.span.end, word.text) for word in dialog.words[speaker]]
        grid.addTier(textgrid.IntervalTier(f"{name} - words", words, 0, seconds))
        own = [mention for mention in dialog.mentions if mention.speaker == speaker]
        tracks[f"{name}.NPs"] = [(m.span.start, m.span.end, {"object": m.referent}) for m in own]
    grid.save(str(folder / f"{dialog.name}.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    write_anvil_tracks(folder / f"{dialog.name}.anvil", tracks)
    log = (f"{p.time * 1000:.0f};{p.x};{p.y};{(90 - p.heading) % 360}" for p in dialog.scene.poses)
    text = "\r\n".join(("t_ms;east;north;compass", *log)).replace(".", ",")
    (folder / f"{dialog.name}.pose.csv").write_bytes(text.encode())
    write_noisy_video(folder / f"{dialog.name}.mp4", seconds)


def write_noisy_video(path, seconds):
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, (seconds, 1, RATE)).astype(np.float32)
    with av.open(str(path), "w") as file:
        picture, sound = file.add_stream("libx264", 1), file.add_stream("aac", RATE, layout="mono")
        picture.width = picture.height = 32
        for second, samples in enumerate(noise):
            image = av.VideoFrame.from_ndarray(np.full((32, 32, 3), second, np.uint8), "rgb24")
            audio = av.AudioFrame.from_ndarray(samples, "flt", "mono")
            image.pts, image.time_base = second, Fraction(1)
            audio.pts, audio.time_base, audio.sample_rate = second * RATE, Fraction(1, RATE), RATE
            file.mux([*picture.encode(image), *sound.encode(audio)])
        file.mux([*picture.encode(None), *sound.encode(None)])


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_from_a_labs_own_files_to_the_report(tmp_path):
    lab, out = tmp_path / "lab", tmp_path / "out"
    lab.mkdir()
    dialogs = [small_dialog(f"session{number}") for number in (1, 2, 3)]
    for dialog in dialogs:
        write_session(lab, dialog)
    objects = (f"{row.id},{row.category},{row.x},{row.y}\n" for row in OBJECTS)
    (lab / "objects.csv").write_text("id,category,x,y\n" + "".join(objects))
    propose, check, run, export_tracks, run_again = blocks("guides/own-corpus.md", "sh")
    (settings,) = blocks("guides/own-corpus.md", "toml")

    shell(propose, tmp_path)
    proposed, final = tomllib.loads((lab / "corpus.toml").read_text()), tomllib.loads(settings)
    assert proposed["tracks"]["mentions"] == final["tracks"]["mentions"]
    assert proposed["attributes"]["referent"] == final["attributes"]["referent"]
    (lab / "corpus.toml").write_text(settings)
    assert "warning:" not in shell(check, tmp_path)

    shell(run, tmp_path)
    expected = [(d, t) for d in dialogs for t in targets_of(d) if t.mention.speaker == "giver"]
    found = [(row["text"], float(row["angle"])) for row in rows(out / "features.csv")]
    assert found == [(d.text_of(t.mention), t.features["angle"]) for d, t in expected]
    assert "Lab sessions" in (out / "report.html").read_text(encoding="utf-8")
    trials = page_data(out / "bundles/judge01")["trials"]
    gaps = [Span(trial["start"], trial["end"]).padded(-WINDOW_MARGIN) for trial in trials]
    (video,) = (out / "bundles/judge01/media").glob("*.mp4")
    assert max(peak_levels(video, gaps)) < 0.001 < peak_levels(video, [Span(0.2, 0.8)])[0]

    shell(export_tracks, tmp_path)
    assert "session1.corrected.anvil was added" in shell(run_again, tmp_path)
    origins = {(row["dialog"], row["origin"]) for row in rows(out / "units.csv")}
    assert origins == {("session1", "annotated"), ("session2", "rules"), ("session3", "rules")}
