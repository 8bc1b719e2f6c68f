"""From the test dialogs to the items that judges are asked about, and the words for those."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.corpus.dialog import Dialog, Recordings
from pipeline.design.items import gather_stimuli, select_items
from pipeline.design.question import form_of
from tasks.corpus import (
    TEST,
    TRAINING,
    CheckCorpus,
    ParseDialogs,
    by_name,
    featurized,
    read_targets,
)
from tasks.step import Priority, Step

if TYPE_CHECKING:
    from pipeline.generation.realization import PhraseMaterial

# The materials for options that differ in form alone, and for a system's own words.
BORROWING, OWN_WORDS = "materials.json", "own-materials.json"
WORDSTOCK = "wordstock.json"
_FOR_WORDS = ("language", "lexicon", "directors", "scene")


class LearnWords(Step):
    title = "Learning what speakers call the objects"
    layer = "generation"
    uses = _FOR_WORDS
    reads = (TRAINING[1],)
    preloads = ("pipeline.generation.own_words",)
    priority = Priority.FIRST

    def requires(self) -> list[Step]:
        return featurized(self)

    def build(self, stage: Path) -> None:
        from pipeline.generation.wordstock import learn_words

        training = by_name(self.read_joined(TRAINING[1], list[Dialog]))
        self.keep(stage, WORDSTOCK, learn_words(self.settings, list(training.values())))


class FindOwnWords(Step):
    title = "Finding words for the test targets"
    layer = "generation"
    uses = ("lexicon",)
    reads = (*TEST, WORDSTOCK)

    def requires(self) -> list[Step]:
        return [*featurized(self), self.step(LearnWords)]

    def build(self, stage: Path) -> None:
        from pipeline.generation.own_words import own_materials
        from pipeline.generation.wordstock import Wordstock

        stock = self.read(WORDSTOCK, Wordstock)
        self.keep(stage, OWN_WORDS, own_materials(read_targets(self, TEST), stock))


class SelectItems(Step):
    """Needs no learned part, so that media is written beside training, and never because of it.

    The recordings may yet rule some of these items out.
    """

    title = "Choosing the items to judge"
    layer = "design"
    uses = _FOR_WORDS
    reads = ("dialogs.json", "recordings.json")
    preloads = ("pipeline.design.casting",)
    priority = Priority.FIRST

    def requires(self) -> list[Step]:
        return [self.step(CheckCorpus), *self.batches(ParseDialogs)]

    def choices(self) -> Mapping[str, object]:
        options = self.current.options
        drawn = {"--max-items": options.max_items, "--seed": options.seed}
        return {
            "the test dialogs": sorted(self.current.test_dialogs),
            **drawn,
            "--protocol": options.protocol,
            "--question": options.question,
        }

    def build(self, stage: Path) -> None:
        from pipeline.design.casting import Casting
        from pipeline.generation.wordstock import learn_words

        options = self.current.options
        training = by_name(self.read_joined("dialogs.json", list[Dialog]))
        dialogs = {name: training.pop(name) for name in sorted(self.current.test_dialogs)}
        batches = self.read_each("recordings.json", dict[str, Recordings])
        recordings = {name: found for batch in batches for name, found in batch.items()}
        stock = learn_words(self.settings, list(training.values()), list(dialogs.values()))
        hides_targets = form_of(options.question).HIDES_TARGET
        casting = Casting(self.settings, stock, options.protocol, options.seed, hides_targets)
        cast = [
            pair
            for name, dialog in dialogs.items()
            for pair in casting.items_in(dialog, bool(recordings[name].picture))
        ]
        selection = select_items([item for item, _ in cast], options.max_items, options.seed)
        self.keep(stage, "items.json", {item.id: item for item, _ in cast})
        self.keep(stage, BORROWING, {item.id: material for item, material in cast})
        self.keep(stage, "left-out.json", selection.left_out)
        chosen = gather_stimuli(selection.items, dialogs, recordings)
        self.keep(stage, "chosen.json", chosen)
        played = (each.recordings for each in chosen.values() if each.is_played)
        self.keep(stage, "sounds.json", [file for each in played for file in each.playable])


def read_materials(step: Step, name: str) -> "dict[str, PhraseMaterial]":
    from pipeline.generation.realization import PhraseMaterial

    return step.read(name, dict[str, PhraseMaterial])
