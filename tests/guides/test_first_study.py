"""The dialogs, the annotator and the judges are simulated, and the chat server is a mock."""

import json
import re
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from benchmarks.annotator import SimulatedAnnotator, annotating
from benchmarks.hosting import LOOPBACK, running_server
from benchmarks.mock_chat import completion, serving
from pipeline.design.keys import load_keys
from pipeline.resources import SAMPLE_CORPUS
from tests.alignment.stripped import true_dialogs, utterances
from tests.guides.following import blocks, shell
from tests.study.simulated_judge import answer_trials, start

NAMES = {"director": "Guide", "follower": "Walker"}


def write_lab(lab, count):
    """Subtitles as Teams writes them. Gives the true dialogs under their new names."""
    lab.mkdir()
    truths = []
    for number in range(1, count + 1):
        dialog, cues = true_dialogs()[f"d0{number}"], ["WEBVTT"]
        for speaker, span, text in sorted(utterances(dialog), key=lambda each: each[1]):
            times = (f"00:{t // 60:02.0f}:{t % 60:06.3f}" for t in (span.start, span.end))
            plain = re.sub(r"\[|\]\([^)]*\)", "", text)
            cues.append(f"{' --> '.join(times)}\n<v {NAMES[speaker]}>{plain}</v>")
        (lab / f"talk{number}.vtt").write_text("\n\n".join(cues) + "\n")
        shutil.copyfile(SAMPLE_CORPUS / f"{dialog.name}.ogg", lab / f"talk{number}.ogg")
        single = [m for m in dialog.mentions if len(m.referents) == 1 and not m.exclude]
        truths.append(
            replace(
                dialog,
                name=f"talk{number}",
                words={NAMES[speaker]: own for speaker, own in dialog.words.items()},
                mentions=tuple(replace(m, speaker=NAMES[m.speaker]) for m in single),
            )
        )
    return truths


class Newcomer(SimulatedAnnotator):
    """Has no table of objects, and adds each to its dialog when it is first mentioned."""

    def mark(self, dialog):
        self.things, self.ids = dialog.scene.by_id, {}
        super().mark(dialog)

    def _refer(self, referents, seen):
        (true,) = referents
        if true in self.ids:
            return super()._refer((self.ids[true],), seen)
        thing = self.things[true][0]
        self.page.keyboard.press("o")
        self.page.fill("#category", thing.category)
        self.page.fill("#name", f"{thing.extra['colour']} {thing.category} {len(self.ids) + 1}")
        self.page.uncheck("#everywhere")
        self.page.press("#name", "Enter")
        made = next(m for m in self.look()["marks"] if m["edges"] == seen["current"]["edges"])
        (self.ids[true],) = made["referents"]
        return None


@pytest.mark.extra
def test_from_subtitles_to_an_archive(browser, tmp_path):
    annotate, export, serve, finish = blocks("guides/first-study.md", "sh")
    settings, chat = blocks("guides/first-study.md", "toml")
    truths = write_lab(lab := tmp_path / "lab", 4)
    (lab / "corpus.toml").write_text(settings)

    assert (annotate, serve) == ("situref annotate lab\n", "situref serve\n")
    with annotating(lab) as server, closing(browser.new_page()) as page:
        annotator = Newcomer(page, server.link, True)
        for truth in truths:
            annotator.mark(truth)
        annotator.look()

    with serving(lambda _: completion("the door")) as mock:
        (tmp_path / "chat.toml").write_text(chat.replace("http://127.0.0.1:8080/v1", mock.url))
        assert re.search(r"Exact match.*chat [\d.]+%", shell(export, tmp_path))

    (key,) = load_keys(tmp_path / "study")
    targets = {trial.trial: trial.facts["target"] for trial in key.trials}
    with running_server(tmp_path) as hosted:
        for path in hosted.paths.values():
            with closing(browser.new_page()) as page:
                page.goto(f"http://{LOOPBACK}:{hosted.port}{path}")
                start(page)
                answer_trials(page, targets.get)
    shell(finish, tmp_path)
    found = json.loads((tmp_path / "my-archive/results/judgments.json").read_bytes())
    assert {each["source"] for each in found["identification"]} >= {"human", "trees", "chat"}
    assert all(each["correct"] == each["n"] > 10 for each in found["identification"])
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert "were accepted as situref had proposed" in report
    assert "as “its object was described from it”" in report
