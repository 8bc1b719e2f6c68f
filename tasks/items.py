"""From the test dialogs to the items that judges are asked about, and the words for those."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from pipeline.corpus.dialog import Dialog, Recordings
from pipeline.design.items import gather_stimuli, select_items
from tasks.corpus import CheckCorpus, ParseDialogs, by_name
from tasks.step import Priority, Step

if TYPE_CHECKING:
    from pipeline.generation.realization import Material

# The materials for options that differ in form alone, and for a system's own words.
BORROWING, OWN_WORDS = "materials.json", "own-materials.json"


class FindOwnWords(Step):
    """Needs no learned part, so that media is written beside training, and never because of it."""

    title = "Finding words for the test targets"
    layer = "generation"
    uses = ("language", "lexicon", "directors", "scene")
    reads: ClassVar[tuple[str, ...]] = ("dialogs.json",)
    preloads = ("pipeline.design.casting", "pipeline.generation.own_words")
    priority = Priority.FIRST

    def requires(self) -> list[Step]:
        return [self.step(CheckCorpus), *self.batches(ParseDialogs)]

    def choices(self) -> Mapping[str, object]:
        return {"the test dialogs": sorted(self.current.test_dialogs)}

    def build(self, stage: Path) -> None:
        from pipeline.generation.own_words import own_materials
        from pipeline.generation.usage import Usage

        training, test = self._split()
        usage = Usage(self.settings, training.values())
        found = (own_materials(dialog, usage) for dialog in test.values())
        self.keep(stage, OWN_WORDS, {item: each for own in found for item, each in own.items()})

    def _split(self) -> tuple[dict[str, Dialog], dict[str, Dialog]]:
        training = by_name(self.read_joined("dialogs.json", list[Dialog]))
        return training, {name: training.pop(name) for name in sorted(self.current.test_dialogs)}


class SelectItems(FindOwnWords):
    """From the same dialogs. The recordings may yet rule some of these items out."""

    title = "Choosing the items to judge"
    layer = "design"
    reads = ("dialogs.json", "recordings.json")

    def choices(self) -> Mapping[str, object]:
        options = self.current.options
        drawn = {"--max-items": options.max_items, "--seed": options.seed}
        return {**super().choices(), **drawn, "--protocol": options.protocol}

    def build(self, stage: Path) -> None:
        from pipeline.design.casting import Casting
        from pipeline.generation.usage import Usage

        options, (training, dialogs) = self.current.options, self._split()
        batches = self.read_each("recordings.json", dict[str, Recordings])
        recordings = {name: found for batch in batches for name, found in batch.items()}
        usage = Usage(self.settings, training.values(), dialogs.values())
        casting = Casting(usage, options.protocol, options.seed)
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


def read_materials(step: Step, name: str) -> "dict[str, Material]":
    from pipeline.generation.realization import Material

    return step.read(name, dict[str, Material])
