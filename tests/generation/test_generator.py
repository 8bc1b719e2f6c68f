import pytest

from pipeline import load_corpus
from pipeline.corpus.frame import Frame
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import SiturefError
from pipeline.evaluation.predictions import predicted
from pipeline.generation.cascade import add_words, load_model
from pipeline.generation.generator import Generator, SceneObject
from pipeline.generation.own_words import own_materials, same_kind_first
from pipeline.generation.realization import first_sayable
from pipeline.generation.wordstock import learn_words
from pipeline.loading.settings_file import load_settings
from pipeline.resources import SAMPLE_CORPUS
from pipeline.systems.lineup import TREES
from pipeline.systems.situations import fitted
from tests.analysing import corpus_of, targets_of
from tests.builders import make_dialog, write_corpus
from tests.tasks.running import run_luigi


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    settings, dialogs = load_settings(SAMPLE_CORPUS), load_corpus(SAMPLE_CORPUS).dialogs.values()
    training = [d for d in dialogs if d.name not in settings.test_dialogs]
    system = fitted(TREES, corpus_of(training, settings), seed=0)
    path = tmp_path_factory.mktemp("model") / "model.json"
    system.save(path, settings)
    add_words(path, learn_words(settings, training))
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
        expressions = list(replayed(generator, dialog, onsets))
        live = [(said.frame, said.path) for said in expressions]
        chosen = predicted(TREES, system, corpus_of([dialog], settings))["frame"].map(Frame.parse)
        paths = map(system.cascade.explain, (target.features for target in targets), chosen)
        assert live == list(zip(chosen, paths, strict=True))
        assert len({frame for frame, _ in live}) > 2
        own = own_materials(corpus_of([dialog], settings), load_model(path).words)
        ranked = (same_kind_first(system.cascade.ranked(target.features)) for target in targets)
        texts = [
            first_sayable(f, own[t.item], Vocabulary(settings.lexicon))[1]
            for f, t in zip(ranked, targets, strict=True)
        ]
        assert [said.text for said in expressions] == texts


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


def test_a_trained_model_has_the_corpuss_words(tmp_path):
    things = [SceneObject("A", "dog"), SceneObject("B", "dog")]
    script = "g: see [the grey husky|A] and [the curly poodle|B]"
    dialogs = [make_dialog(script, f"d{n}", objects=things) for n in range(6)]
    write_corpus(tmp_path / "corpus", dialogs, "[scene]\nshared_ids = true\n")
    assert run_luigi(tmp_path, "--corpus", "corpus", task="TrainTrees").returncode == 0
    generator = Generator(tmp_path / "out" / "model.json", things)
    assert generator.refer("g", "B", 0).text == "the curly poodle"
