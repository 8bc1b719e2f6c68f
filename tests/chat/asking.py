"""Asks a mock through the library, as a run's step does."""

from pipeline.corpus.scene import SceneObject
from pipeline.evaluation.predictions import predicted
from pipeline.systems.chat.system import ChatSystem
from pipeline.systems.lineup import lineup_with
from pipeline.systems.situations import frames_of, situations_of
from tests.analysing import SETTINGS, corpus_of
from tests.builders import make_dialog, small_dialog

THINGS = [SceneObject("D1", "door", 1, 2), SceneObject("D2", "door", 3, 4)]
TRAINING = corpus_of([small_dialog("t1"), small_dialog("t2")])
TESTED = [make_dialog("g: open [the door|D1] and [it|D1] and [a door|D2]", objects=THINGS)]


def ask(folder, url, more="", dialogs=TESTED, settings=SETTINGS):
    """The system after it has answered, and its predictions."""
    file = folder / "chat.toml"
    file.write_text(f'url = "{url}"\nmodel = "mock"\n{more}', encoding="utf-8")
    system = ChatSystem(0, file, settings, folder, folder / "study")
    system.fit(situations_of(TRAINING), frames_of(TRAINING.targets))
    entrant = lineup_with({"chat": str(file)})["chat"]
    return system, predicted(entrant, system, corpus_of(dialogs, settings))
