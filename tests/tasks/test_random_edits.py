"""After any sequence of edits, an incremental run gives byte for byte what a clean run gives."""

import csv
import os
import random
import re
import shutil

import pytest

from tests.builders import small_dialog, write_corpus
from tests.tasks.running import snapshot

pytestmark = pytest.mark.extra

# More can be tried with SITUREF_SEQUENCES=50.
SEQUENCES = int(os.environ.get("SITUREF_SEQUENCES", "2"))


class Editor:
    """Each `edit_` method is something that a user might do between two runs."""

    def __init__(self, project, rng):
        self.project, self.rng, self.options, self.settings = project, rng, {}, {}
        self.numbers = iter(range(7, 100))

    def arguments(self):
        return [part for flag, value in self.options.items() if value for part in (flag, value)]

    def edit_word(self):
        self.replace_one(".anvil", r">(the|a|that)<", [">the<", ">a<", ">that<"])

    def edit_referent(self):
        self.replace_one(".anvil", r">[BCD][12]<", [">B1<", ">C2<", ">D1<"])

    def edit_pose(self):
        self.replace_one(".pose.csv", r",\d+\n", [",10\n", ",200\n"])

    def edit_object(self):
        file = self.project.corpus / "objects.csv"
        moved = f"B1,button,{self.rng.randint(-5, 5)}.0"
        file.write_text(re.sub(r"B1,button,[^,]+", moved, file.read_text("utf-8")), "utf-8")

    def edit_recording(self):
        if recorded := sorted(self.project.corpus.glob("*.wav")):
            self.project.rerecord(self.rng.choice(recorded).stem, self.rng.random())

    def edit_away_a_file(self):
        ending = self.rng.choice([".wav", ".pose.csv"])
        (self.project.corpus / f"{self.dialog()}{ending}").unlink(missing_ok=True)

    def edit_in_a_dialog(self):
        write_corpus(self.project.corpus, [small_dialog(f"d{next(self.numbers):02}")], audio=True)

    def edit_away_a_dialog(self):
        if len(self.dialogs()) > 5:
            for file in self.project.corpus.glob(f"{self.dialog()}.*"):
                file.unlink()

    def edit_name(self):
        self.project.rename(self.dialog(), f"d{next(self.numbers):02}")

    def edit_settings(self):
        key, values = self.rng.choice(
            [
                ("name", ['"one"', '"two"']),
                ("simulated", ["true", "false"]),
                ("times", ['"real"', '"nominal"']),
                ("directors", ['["giver"]', "[]"]),
                ("scene.field_of_view", ["60", "200"]),
                ("units.pause", ["0.1", "2.0"]),
                ("offsets.poses", ["1.0", "2.0"]),
                ("lexicon.nouns.button", ['"knob"', '"switch"']),
                ("study.instructions", ['"Listen."', '"Look."']),
            ]
        )
        self.settings[key] = self.rng.choice([v for v in values if v != self.settings.get(key)])
        text = "".join(f"{key} = {value}\n" for key, value in self.settings.items())
        (self.project.corpus / "corpus.toml").write_text(text, encoding="utf-8")

    def edit_judges(self):
        self.options["--judges"] = self.rng.randint(4, 7)

    def edit_seed(self):
        self.options["--seed"] = self.rng.randint(1, 3)

    def edit_max_items(self):
        self.options["--max-items"] = self.rng.choice([5, 12, 300])

    def edit_away_an_output(self):
        self.output().unlink()

    def edit_an_output(self):
        with self.output().open("r+b") as file:
            file.write(b"damaged")

    def edit_away_the_state(self):
        shutil.rmtree(self.project.out / ".state", ignore_errors=True)

    def edit_in_answers(self):
        key = self.rng.choice(sorted(self.project.study.glob("keys/*.csv")))
        with key.open(encoding="utf-8", newline="") as file:
            trials = [row["trial"] for row in csv.DictReader(file)][::2]
        answers = self.project.study / "answers" / key.name
        answers.parent.mkdir(exist_ok=True)
        lines = (f"{trial},{self.rng.choice(['1', '2', 'equal'])}\n" for trial in trials)
        answers.write_text("trial,choice\n" + "".join(lines), encoding="utf-8")

    def dialogs(self):
        return sorted(file.stem for file in self.project.corpus.glob("*.anvil"))

    def dialog(self):
        return self.rng.choice(self.dialogs())

    def output(self):
        """A result, or a step's work file. A damaged .anvil is kept, as it might hold answers."""
        out = self.project.out
        files = [out / name for name in snapshot(out) if not name.endswith(".anvil")]
        files = self.rng.choice([files, sorted(out.glob(".state/work/*/*.json")) or files])
        return self.rng.choice(files)

    def replace_one(self, ending, pattern, replacements):
        file = self.rng.choice(sorted(self.project.corpus.glob(f"d*{ending}")))
        text = file.read_text("utf-8")
        found = self.rng.choice(list(re.finditer(pattern, text)))
        other = self.rng.choice([each for each in replacements if each != found[0]])
        file.write_text(text[: found.start()] + other + text[found.end() :], "utf-8")


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_an_incremental_run_equals_a_clean_one(built, seed):
    rng = random.Random(seed)
    editor = Editor(built, rng)
    edits = [name for name in dir(editor) if name.startswith("edit_")]
    rng.shuffle(edits)
    while edits:
        count = rng.randint(1, 5)
        now, edits = edits[:count], edits[count:]
        for edit in now:
            getattr(editor, edit)()
        args = [*editor.arguments(), *["--zip"] * (rng.random() < 0.3)]
        if rng.random() < 0.3:
            built.build(*args, task=rng.choice(["ExtractFeatures", "Evaluate", "ExportStimuli"]))
        study = snapshot(built.study)
        del study["design.toml"]
        built.build(*args)
        assert built.result() == built.clean_result(*args), now
        assert study.items() <= snapshot(built.study).items()
