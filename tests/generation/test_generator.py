import pytest

from pipeline import load_corpus
from pipeline.corpus.frame import Frame
from pipeline.errors import SiturefError
from pipeline.evaluation.predictions import predicted
from pipeline.generation.generator import Generator, SceneObject
from pipeline.loading.settings_file import load_settings
from pipeline.resources import SAMPLE_CORPUS
from pipeline.systems.lineup import TREES
from pipeline.systems.situations import fitted
from tests.analysing import corpus_of, targets_of


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    settings, dialogs = load_settings(SAMPLE_CORPUS), load_corpus(SAMPLE_CORPUS).dialogs.values()
    training = [d for d in dialogs if d.name not in settings.test_dialogs]
    system = fitted(TREES, corpus_of(training, settings), seed=0)
    path = tmp_path_factory.mktemp("model") / "model.json"
    system.save(path, settings)
    return path, system, settings, [d for d in dialogs if d.name in settings.test_dialogs]


def replayed(generator, dialog, onsets):
    """Tells the dialog in time order, through the public calls alone."""
    starts = {
        (u.speaker, i): i == u.first for u in dialog.units for i in range(u.first, u.last + 1)
    }
    events = [((pose.time, 0, 0), "pose", pose) for pose in dialog.scene.poses]
    for speaker, words in dialog.words.items():
        events += [((w.span.end, 1, 0), "word", (speaker, i, w)) for i, w in enumerate(words)]
    for m in dialog.mentions:
        events += [((m.span.end, 2, -m.span.start), "mention", m)] if m.referents else []
        if (m.speaker, m.span) in onsets:
            events.append(((m.span.start + 1e-6, 3, -m.span.end), "refer", m))
    for _, kind, it in sorted(events, key=lambda event: event[0]):
        if kind == "pose":
            generator.pose(it.time, it.x, it.y, it.heading)
        elif kind == "word":
            speaker, index, word = it
            is_start = starts.get((speaker, index))
            generator.word(speaker, word.text, word.span.start, word.span.end, starts_unit=is_start)
        elif kind == "mention":
            generator.mention(it.speaker, it.referents, it.span.start, it.span.end, role=it.role)
        else:
            told = {"role": it.role, "subject": it.subject}
            is_start = starts.get((it.speaker, it.first))
            yield generator.refer(
                it.speaker, it.referent, it.span.start, starts_unit=is_start, **told
            )


def test_replaying_a_test_dialog_gives_the_pipelines_predictions(sample):
    path, system, settings, dialogs = sample
    for dialog in dialogs:
        targets = targets_of(dialog, settings)
        generator = Generator(path, dialog.scene.objects, dialog.scene.walls)
        onsets = {(target.mention.speaker, target.mention.span) for target in targets}
        live = [(said.frame, said.path) for said in replayed(generator, dialog, onsets)]
        chosen = predicted(TREES, system, corpus_of([dialog], settings))["frame"].map(Frame.parse)
        paths = map(system.cascade.explain, (target.features for target in targets), chosen)
        assert live == list(zip(chosen, paths, strict=True))
        assert len({frame for frame, _ in live}) > 2


def test_it_always_has_a_text_and_asking_changes_nothing(sample):
    generator = Generator(sample[0], [SceneObject("D1", "door")])
    first = generator.refer("director", "D1", 0.0)
    assert first.text.endswith("door") and set(first.path) == {"mod", "det", "head"}
    assert generator.refer("director", "D1", 0.0) == first


def test_events_out_of_order_are_refused(sample):
    generator = Generator(sample[0])
    generator.pose(2, 0, 0, 0)
    with pytest.raises(SiturefError, match="time order"):
        generator.pose(1, 0, 0, 0)
    with pytest.raises(SiturefError, match="no word"):
        generator.mention("director", "D1", 0, 1)
