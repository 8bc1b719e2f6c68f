"""From the test dialogs to the items that judges are asked about, and the words for those."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.corpus.dialog import Dialog, Recordings
from pipeline.study.items import gather_stimuli, select_items
from pipeline.study.keys import Protocol
from tasks.corpus import CheckCorpus, ParseDialogs, by_name
from tasks.step import Priority, Step

if TYPE_CHECKING:
    from pipeline.generation.realization import Material


class SelectItems(Step):
    """Needs no learned part, so that media is written beside training, and never because of it."""

    title = "Choosing the items to judge"
    layer = "study"
    uses = ("lexicon", "directors", "scene")
    reads = ("dialogs.json", "recordings.json")
    preloads = ("pipeline.study.casting",)
    priority = Priority.FIRST

    def requires(self) -> list[Step]:
        run = self.current
        batches = (
            batch
            for batch, names in run.batches.items()
            if run.settings.scene.shared_ids or run.test_dialogs.intersection(names)
        )
        return [self.step(CheckCorpus), *(self.step(ParseDialogs, batch) for batch in batches)]

    def choices(self) -> Mapping[str, object]:
        options = self.current.options
        return {
            "--max-items": options.max_items,
            "--protocol": options.protocol,
            "--seed": options.seed if options.protocol is Protocol.STRICT else None,
            "the test dialogs": sorted(self.current.test_dialogs),
        }

    def build(self, stage: Path) -> None:
        from pipeline.discourse.vocabulary import Vocabulary
        from pipeline.generation.usage import Usage
        from pipeline.study.casting import Casting

        options, settings = self.current.options, self.settings
        training = by_name(self.read_joined("dialogs.json", list[Dialog]))
        dialogs = {name: training.pop(name) for name in sorted(self.current.test_dialogs)}
        batches = self.read_each("recordings.json", dict[str, Recordings])
        recordings = {name: found for batch in batches for name, found in batch.items()}
        vocabulary = Vocabulary(settings.lexicon)
        usage = Usage(settings, vocabulary, training.values(), dialogs.values())
        casting = Casting(settings, vocabulary, usage, options.protocol, options.seed)
        cast = [
            pair
            for name, dialog in dialogs.items()
            for pair in casting.items_in(dialog, bool(recordings[name].picture))
        ]
        selection = select_items([item for item, _ in cast], options.max_items)
        self.keep(stage, "items.json", {item.id: item for item, _ in cast})
        self.keep(stage, "materials.json", {item.id: material for item, material in cast})
        self.keep(stage, "selection.json", selection)
        chosen = gather_stimuli(selection.items, dialogs, recordings)
        self.keep(stage, "chosen.json", chosen)
        played = (each.recordings for each in chosen.values() if each.is_played)
        self.keep(stage, "sounds.json", [file for each in played for file in each.sound])


def read_materials(step: Step) -> "dict[str, Material]":
    from pipeline.generation.realization import Material

    return step.read("materials.json", dict[str, Material])
