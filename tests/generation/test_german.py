from dataclasses import replace
from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pipeline.corpus.frame import Det, Frame, Head, Mod
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.design.casting import UNSETTLED
from pipeline.design.gaps import MISMARKED, RELATIVE
from pipeline.discourse.agreement import cells_by_words
from pipeline.discourse.analysis import analyse
from pipeline.discourse.phrases import read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import SiturefError
from pipeline.evaluation.predictions import context_lines
from pipeline.generation.generator import Generator
from pipeline.generation.modifiers import Modifier
from pipeline.generation.realization import Material, Slot, realize
from pipeline.generation.spelling import spelled
from pipeline.loading.settings_file import load_settings, parse_settings
from pipeline.systems.lineup import TREES
from pipeline.systems.situations import fitted, situations_of
from tests.analysing import cast, corpus_of, last_features, own_words_of
from tests.builders import make_dialog
from tests.conftest import ROOT

GERMAN = parse_settings('language = "de"')
VOCABULARY = Vocabulary(GERMAN.lexicon)
CATEGORIES = {"K": "Knopf", "T": "tür", "R": "regal", "E": "elefant", "X": "truhe"}
SCENE = {
    "objects": [SceneObject(name, category, 1, 1) for name, category in CATEGORIES.items()],
    "poses": [Pose(0, 0, 0, 0)],
}


def last(script, settings=GERMAN, **options):
    return cast(make_dialog(f"g: {script}", **SCENE), settings, **options)[-1]


def option(script, frame, settings=GERMAN, **options):
    item, material = last(script, settings, **options)
    assert not item.left_out
    text = realize(Frame.parse(frame), material, Vocabulary(settings.lexicon))
    return text and item.option(text)


@pytest.mark.parametrize(
    ("text", "frame"),
    [
        ("das Graue", "the/none/+"),
        ("das Blaue", "the/none/+"),
        ("den Petrolfarbenen", "the/none/+"),
        ("dem länglichen", "the/none/+"),
        ("das liegende", "the/none/+"),
        ("das Kästchen", "the/noun/-"),
        ("dem lila", "the/none/+"),
        ("ein ganz langes", "a/none/+"),
        ("der mit dem Loch", "the/none/+"),
        ("das da", "the/none/+"),
        ("der Knopf links", "the/noun/+"),
        ("die Spitze", "the/noun/-"),
        ("der Käfig", "the/noun/-"),
        ("dies äh rote Kreuz", "that/noun/+"),
        ("der der das T", "the/noun/-"),
        ("nen Stein", "a/noun/-"),
        ("vom Regal", "the/noun/-"),
        ("ihm", "none/it/-"),
        ("den", "none/that/-"),
        ("daran", "None"),
        ("dein Stein", "None"),
    ],
)
def test_frames(text, frame):
    assert str(read_phrase(text.split(), VOCABULARY, ()).frame) == frame


@pytest.mark.parametrize(
    ("script", "frame", "text"),
    [
        ("drück [ihn|K]", "the/noun/-", "den Knopf"),
        ("drück [den roten|K]", "a/noun/+", "einen roten Knopf"),
        ("jetzt leuchtet [der rote Knopf|K]", "a/noun/+", "ein roter Knopf"),
        ("jetzt leuchtet [ein roter Knopf|K]", "that/none/+", "dieser rote"),
        ("mit [einem ganz dunklen Knopf|K]", "the/none/+", "dem ganz dunklen"),
        ("nimm [ein hohes Regal|R]", "the/noun/+", "das hohe Regal"),
        ("nimm [den lila Knopf|K]", "a/noun/+", "einen lila Knopf"),
        ("nimm [den lila Knopf|K]", "a/none/+", None),
        ("nimm [den lila Knopf|K]", "the/one/+", None),
        ("nimm [den größten Knopf|K]", "a/noun/+", None),
        ("nimm [den Kölner Knopf|K]", "a/noun/+", "einen kölner Knopf"),
        ("da ist [ein plumper Knopf|K]", "the/noun/+", None),
        ("mit [einem orangen Knopf|K]", "the/none/+", "dem orangen"),
        ("mit [der Tür|T]", "none/it/-", "ihr"),
        ("mit [ihr|T]", "the/noun/+", "der Tür auf der linken Seite"),
        ("mit [ihr|T]", "the/none/+", "der linken"),
        ("mit [ihm|E]", "the/noun/-", "dem Elefanten"),
        ("die Farbe [des roten Regals|R]", "a/noun/-", "eines Regals"),
        ("die Farbe [des Regals|R]", "none/it/-", None),
        ("nimm [den Knopf am Fenster|K]", "a/noun/+", "einen Knopf am Fenster"),
        ("nimm [den Knopf den du siehst|K]", "a/noun/+", None),
        # The noun has its own gender, and a pronoun the speaker's.
        ("drück [die rote Taste|K]", "a/noun/+", "einen roten Knopf"),
        ("drück [die rote Taste|K]", "none/it/-", "sie"),
        ("nimm [die Taste|K] so wie sie ist", "a/noun/-", None),
        # "das" is two cases, and the words beside it say which.
        ("dann drückst du jetzt [das Ding|K]", "a/noun/-", "einen Knopf"),
        ("[das|K] kommt nach links", "the/noun/-", "der Knopf"),
        ("so dass [es|K] oben liegt", "the/noun/-", "der Knopf"),
        ("ja [das Ding|K]", "a/noun/-", None),  # ein Knopf, or einen Knopf?
        ("ja [das Ding|K]", "none/that/-", "das"),
        ("nimm [sie|X]", "the/noun/-", None),  # No list has "Truhe",
        (
            "nimm [die Truhe|X] / g: nimm [sie|X]",
            "a/noun/-",
            "eine Truhe",
        ),  # but an article shows it.
        ("ja [das Ding|K|AGENT|subject]", "a/noun/-", "ein Knopf"),
        # A personal pronoun comes early, and "es" takes no stress.
        ("dann nimmst du [das Regal|R]", "none/it/-", "es"),
        ("dann nimmst du jetzt noch [den Knopf|K]", "none/it/-", None),
        ("[das|R] drehst du", "none/it/-", None),
        ("stell dich neben [das Regal|R]", "none/it/-", None),
        # A preposition that can fuse is spelled out, whether or not it did.
        ("links vom [Regal|R]", "the/noun/-", "von dem Regal"),
        ("links [vom Regal|R]", "none/it/-", "von ihm"),
        ("links von [ihm|R]", "the/noun/-", "von dem Regal"),
        ("geh zur äh [roten Tür|T]", "a/noun/+", "zu einer roten Tür"),
    ],
)
def test_options_agree_with_their_gap(script, frame, text):
    assert option(script, frame) == text


def test_a_borrowed_noun_and_adjective_take_the_case_of_the_gap():
    script = "neben [dem großen Löwen|K] / g: jetzt kommt [er|K]"
    seed = next(n for n in range(9) if last(script, protocol="strict", seed=n)[0].left_out == "")
    assert option(script, "a/noun/+", protocol="strict", seed=seed) == "ein großer Löwe"


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("ja [das Ding|K]", ""),
        ("ja [das Ding|R]", ""),
        ("nimm [diesen rote Knopf|K]", UNSETTLED),
        ("nimm [das Knopf|K]", UNSETTLED),
        ("ja [Knopf|K]", UNSETTLED),
        ("den Knopf [den|K] du siehst", RELATIVE),
        ("nimm den [Knopf|K]", MISMARKED),
        ("nimm [den|K] roten", MISMARKED),
        ("nimm dieses [lila Regal|R]", MISMARKED),
    ],
)
def test_what_cannot_be_known_is_not_judged(script, reason):
    assert last(script)[0].left_out == reason


@pytest.mark.parametrize("spoken", ["vom [Regal|R]", "vom äh vom [Regal|R]", "von [ihm|R]"])
def test_nothing_shows_whether_the_speaker_fused_the_article(spoken):
    dialog = make_dialog(f"g: geh weg {spoken}", **SCENE)
    ((item, _),) = cast(dialog, GERMAN)
    assert (item.first, item.preposition) == (2, "von")
    assert last_features(f"g: geh weg {spoken}", GERMAN)["word_before"] == "von"
    context = situations_of(corpus_of([dialog], GERMAN)).context(item.id)
    assert context.turns[-1].text.endswith("von") and "vom" not in context.turns[-1].text


@pytest.mark.parametrize(
    "text",
    ["den Z-Stein", "dem großen Nupsi mit der roten Lasche", "der Knopf der leuchtet", "das graue"],
)
def test_capitals_follow_from_the_words_whatever_their_source_wrote(text):
    for written in (text, text.lower(), text.upper().replace("SS", "ß")):
        assert spelled(read_phrase(written.split(), VOCABULARY, ()).words, VOCABULARY) == text


@pytest.mark.parametrize(
    ("script", "is_subject"),
    [
        ("dann kommt [der Knopf|K]", True),
        ("[den Knopf|K] musst du drücken", False),
        ("das ist [der Knopf|K]", False),
    ],
)
def test_case_shows_the_subject(script, is_subject):
    (reference,) = analyse(make_dialog(f"g: {script}"), GERMAN, VOCABULARY).references
    assert reference.subject == is_subject


INFLECTION = GERMAN.lexicon.inflection


@given(
    st.sampled_from([n for nouns in INFLECTION.genders.values() for n in nouns if n[0] != "-"]),
    st.lists(st.sampled_from(["rot", "dunkel", "hoch", "lila", "teuer", "eckig"]), unique=True),
    st.sampled_from(INFLECTION.cases),
)
def test_an_option_reads_back_as_its_frame_gender_and_case(noun, adjectives, case):
    assume(noun != "junge")  # "den Jungen" is also "the young one"
    cell = INFLECTION.cells[0]._replace(gender=GERMAN.lexicon.gender_of(noun), case=case)
    material = Material(noun, Modifier(tuple(adjectives)), slot=Slot(cells=(cell,)))
    for frame in (Frame(*slots) for slots in product(Det, Head, Mod)):
        if frame.is_sayable and (adjectives or frame.mod is Mod.ABSENT):
            text = realize(frame, replace(material, gender=cell.gender), VOCABULARY)
            phrase = read_phrase((text or "").split(), VOCABULARY, [noun])
            assert not text or (
                phrase.frame == frame and cell in cells_by_words(phrase, VOCABULARY)
            )


SOUP = st.sampled_from(
    "das den der ein vom im äh roten lila ganz Knopf Knopfes es ihm links 2. Z- , drück".split()
)


@given(
    st.lists(SOUP, max_size=3), st.lists(SOUP, min_size=1, max_size=4), st.lists(SOUP, max_size=2)
)
def test_any_words_give_an_item_with_a_case_or_a_reason(before, phrase, after):
    script = f"g: {' '.join(before)} [{' '.join(phrase)}|K] {' '.join(after)}"
    for item, material in cast(make_dialog(script, **SCENE), GERMAN):
        text = realize(Frame.parse("that/noun/-"), material, VOCABULARY) or "diese"
        assert item.left_out or (material.slot.cells and text.startswith("diese"))


def test_word_lists_written_for_a_release_without_tables_now_inflect():
    settings = load_settings(ROOT / "tests" / "stored" / "format1")
    assert (
        option("mit [dem roten|K]", "a/noun/+", replace(settings, directors=()))
        == "einem roten Knopf"
    )
    own = parse_settings('language = "de"\n[lexicon.forms]\ntruhe = {definite = "die"}')
    assert option("mit [ihr|X]", "the/noun/-", own) == "der Truhe"


def test_a_generator_that_runs_elsewhere_is_told_the_case():
    dialog = make_dialog("g: geh zu [ihm|K] / g: ja [Knopf|K]", **SCENE)
    lines = context_lines(corpus_of([dialog], GERMAN), own_words_of([dialog], GERMAN))
    assert [line["case"] for line in lines] == ["dative", "nominative"]


def test_the_live_generator_takes_the_case(tmp_path):
    training = [make_dialog("g: nimm [den Knopf|K]", name, **SCENE) for name in "abc"]
    fitted(TREES, corpus_of(training, GERMAN), 0).save(tmp_path / "model.json", GERMAN)
    generator = Generator(tmp_path / "model.json", SCENE["objects"])
    texts = [generator.refer("g", "K", 1, case=case).text for case in INFLECTION.cases]
    assert texts == ["der Knopf", "den Knopf", "dem Knopf", "des Knopfs"]
    generator.word("g", "mit", 1, 1.3)
    assert [generator.refer("g", name, 1.3).text for name in "TX"] == ["der Tür", "dem Ding"]
    with pytest.raises(SiturefError, match=r"no case 'dativ'.*'dative'"):
        generator.refer("g", "K", 1.3, case="dativ")
