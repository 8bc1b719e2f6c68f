"""Language folders, and the checks that the words fit the language."""

import shutil
import tomllib
from contextlib import suppress

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from pipeline import load_corpus
from pipeline.checking.proposal import propose_settings
from pipeline.corpus.frame import Frame
from pipeline.corpus.inflection import Inflection
from pipeline.corpus.language import SHIPPED
from pipeline.corpus.scene import SceneObject
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import SiturefError
from pipeline.generation.realization import realize
from pipeline.loading.lexicons import lexicon_misfits, load_lexicon
from pipeline.loading.settings_file import load_settings, parse_settings
from pipeline.resources import SAMPLE_CORPUS
from tests.analysing import cast
from tests.builders import make_dialog, write_corpus
from tests.conftest import ROOT

GERMAN = ROOT / "data" / "german"
MANUAL = (ROOT / "docs" / "languages.md").read_text("utf-8")
# The manual's example of a third language.
LEXICON, INFLECTION = (part.split("```")[0] for part in MANUAL.split("```toml\n")[-2:])


def dutch(folder, lexicon=LEXICON, inflection=INFLECTION, encoding="utf-8"):
    (folder / "languages/nl").mkdir(parents=True, exist_ok=True)
    (folder / "languages/nl/lexicon.toml").write_text(lexicon, encoding, newline="\r\n")
    (folder / "languages/nl/inflection.toml").write_text(inflection, encoding)
    (folder / "corpus.toml").write_text('language = "NL-be"')
    return load_settings(folder)


def options(settings, script, *frames):
    things = [SceneObject("D", "deur"), SceneObject("R", "raam")]
    ((_, material),) = cast(make_dialog(f"g: {script}", objects=things), settings)
    return [realize(Frame.parse(f), material, Vocabulary(settings.lexicon)) for f in frames]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_third_language_needs_only_a_folder(tmp_path, encoding):
    settings, frames = dutch(tmp_path, encoding=encoding), ("a/noun/+", "that/noun/+", "none/it/-")
    window = options(settings, "open [het grote raam|R]", *frames)
    assert window == ["een groot raam", "dat grote raam", "het"]
    door = options(settings, "open [de kleine deur|D]", *frames)
    assert door == ["een kleine deur", "die kleine deur", "hem"]


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("lexicon", "definite =", "definit =", "Did you mean definite?"),
        ("lexicon", 'left = "links"', "", "Give exactly"),
        ("lexicon", "called =", "called", "not valid TOML"),
        ("inflection", 'common = ["de"]', 'common = ["de", "den"]', "has 2 entries for 'common'"),
        ("inflection", 'common = ["de"]', 'comon = ["de"]', "Give exactly 'common', 'neuter'"),
        ("inflection", 'cases = ["any"]', "cases = []", "no `cases`"),
        ("inflection", "\nnone = {", "\nbare = {", "a table for each of"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, file, old, new, expected):
    text = {"lexicon": LEXICON, "inflection": INFLECTION}[file]
    assert old in text
    with pytest.raises(SiturefError) as caught:
        dutch(tmp_path, **{file: text.replace(old, new, 1)})
    (problem,) = caught.value.problems
    assert problem.file == f"languages/nl/{file}.toml" and expected in str(problem)


ROW = st.lists(st.sampled_from(["", "e", "de"]), max_size=2)
KEYS = st.sampled_from(["common", "neuter", "definite", "the", "any", ""])
TABLE = st.dictionaries(KEYS, ROW | st.dictionaries(KEYS, ROW, max_size=2), max_size=2)
NAMES = st.sampled_from(sorted(vars(Inflection())))


@given(changes=st.dictionaries(NAMES, ROW | TABLE, max_size=2))
def test_any_tables_give_options_or_a_message(tmp_path_factory, changes):
    tables = tomli_w.dumps(tomllib.loads(INFLECTION) | changes)
    with suppress(SiturefError):
        settings = dutch(tmp_path_factory.mktemp("corpus"), inflection=tables)
        texts = options(settings, "open [de kleine deur|D]", "the/noun/+", "a/none/+", "none/it/-")
        assert texts[0] == "de kleine deur"


@pytest.mark.parametrize("folder", sorted(SHIPPED.iterdir()), ids=lambda path: path.name)
def test_the_languages_that_ship_are_whole(folder):
    assert not [*lexicon_misfits(load_lexicon(folder.name), ("lexicon",))]


def test_a_list_can_be_extended_and_a_gender_added():
    text = 'language = "German"\n[lexicon]\nadjectives = ["...", "Mauve"]\n'
    text += 'genders = {Truhe = "feminine"}'
    lexicon = parse_settings(text).lexicon
    assert {"mauves", "rotes"} <= Vocabulary(lexicon).adjectives
    assert (lexicon.gender_of("truhe"), lexicon.gender_of("holztür")) == ("feminine", "feminine")
    with pytest.raises(SiturefError, match=r"'truhe' cannot be 'die'.*'feminine'"):
        parse_settings(text.replace("feminine", "die"))


def test_german_read_as_english_is_refused_and_proposed(tmp_path):
    folder = shutil.copytree(GERMAN, tmp_path / "corpus")
    settings = folder / "corpus.toml"
    settings.write_text(settings.read_text("utf-8").replace('language = "de"', ""), "utf-8")
    with pytest.raises(SiturefError, match=r'do not look like .en.*Set language = "de"'):
        load_corpus(folder)
    assert 'language = "de"' in propose_settings(folder)
    assert '\nlanguage = "en"' in propose_settings(SAMPLE_CORPUS)


def test_a_language_without_a_folder_is_refused_and_found_once_it_has_one(tmp_path):
    write_corpus(tmp_path, [make_dialog("g: " + "pak nu [het grote raam|R] op en " * 30)])
    with pytest.raises(SiturefError, match="give it word lists"):
        load_corpus(tmp_path)
    assert "no language that situref knows" in propose_settings(tmp_path)
    dutch(tmp_path)
    assert 'language = "nl"' in propose_settings(tmp_path)


def test_many_guessed_heads_are_warned_of_until_they_are_listed(tmp_path):
    script = "g: " + "now take [the teal|D] and [the mauve|D] and [the door|D] " * 20
    dialogs = [make_dialog(script, objects=[SceneObject("D", "door")])]
    (problem,) = load_corpus(write_corpus(tmp_path, dialogs)).warnings
    assert "in 40 of 60 descriptions" in problem.cause and "teal, mauve" in problem.cause
    write_corpus(tmp_path, dialogs, '[lexicon]\nadjectives = ["...", "teal", "mauve"]')
    assert not load_corpus(tmp_path).warnings


def test_a_noun_without_a_gender_is_warned_of(tmp_path):
    dialogs = [make_dialog("g: nimm [sie|D]", objects=[SceneObject("D", "truhe")])]
    (problem,) = load_corpus(write_corpus(tmp_path, dialogs, 'language = "de"')).warnings
    assert "no gender is listed for 'Truhe'" in problem.cause
