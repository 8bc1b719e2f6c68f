import re
from contextlib import suppress

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.lexicon import Lexicon
from pipeline.corpus.settings import Settings
from pipeline.errors import SiturefError
from pipeline.loading.settings_file import load_settings, parse_settings
from tests.conftest import ROOT


def faults(text):
    with pytest.raises(SiturefError) as caught:
        parse_settings(text)
    return [str(problem) for problem in caught.value.problems]


def test_a_folder_without_settings_has_the_defaults(tmp_path):
    assert load_settings(tmp_path) == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_settings_as_editors_save_them(tmp_path, encoding):
    text = 'directors = ["Führer"]\r\n[study]\r\nconsent = "Sí"\r\ncompletion_code = "007"\r\n'
    (tmp_path / "Corpus.TOML").write_bytes(text.encode(encoding))
    settings = load_settings(tmp_path)
    assert settings.directors == ("Führer",)
    assert (settings.study.consent, settings.study.completion_code) == ("Sí", "007")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Paweł", "cp1250"), ("Kučera", "cp1250"), ("Иван", "cp1251"), ("Hörer", "mac_roman")],
)
def test_settings_that_might_be_misread_are_refused(tmp_path, name, encoding):
    (tmp_path / "corpus.toml").write_bytes(f'\ndirectors = ["{name}"]'.encode(encoding))
    with pytest.raises(SiturefError, match=r"corpus\.toml, line 2: .*Save it as UTF-8"):
        load_settings(tmp_path)


def test_the_encoding_of_a_comment_does_not_matter(tmp_path):
    (tmp_path / "corpus.toml").write_bytes('directors = ["g"] # Paweł'.encode("cp1250"))
    assert load_settings(tmp_path).directors == ("g",)


def test_every_misspelling_is_reported_with_its_line_and_the_nearest_name():
    first, second, third = faults('director = ["a"]\n[tracks]\nword = "w"\n[atributes]\n')
    assert "line 1" in first and "Did you mean directors?" in first
    assert "line 3" in second and "Did you mean words?" in second
    assert "line 4" in third and "Did you mean attributes?" in third


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[tracks]\ndirectors = ["a"]', "above the first [heading]"),
        ("field_of_view = 90", "under [scene]"),
        ('directors = "giver"', "a list"),
        ("test_dialogs = [7]", "text in quotes"),
        ('simulated = "true"', "true or false"),
        ('[poses]\nangle_unit = "radian"', "'radians'"),
        ('[columns.poses]\nheding = "yaw"', "Did you mean heading?"),
        ('[values.role]\nSUBJ = "AGNET"', "'AGENT'"),
        ("[offsets]\nposes = nan", "finite"),
        ("[scene]\nfield_of_view = 1.75", "Give degrees"),
        ('[tracks]\nwords = "{speakr}.words"', "no pattern"),
        ('[groups]\na = ["d1"]\nb = ["d1"]', "Merge groups"),
        ("format = 2\nnovelty = 1", "Upgrade situref"),
        ("name = “curly”", "straight quotes"),
        ("x = " + "[" * 5000, "not valid TOML"),
        ('language = "nl"', "no words for default_noun, called, places"),
        ('[lexicon.places]\nleft = "links"', "Give exactly"),
        ('[lexicon.forms]\ndoor = {definit = "die"}', "did you mean 'definite'"),
    ],
)
def test_a_wrong_setting_gets_a_remedy(text, expected):
    [fault] = faults(text)
    assert expected in fault


def test_a_word_list_replaces_its_default_in_lower_case():
    lexicon = parse_settings('[lexicon]\nfillers = ["ÄH"]\nnouns = {Door = "Tür"}').lexicon
    assert (lexicon.fillers, lexicon.nouns) == (("äh",), {"Door": "tür"})
    assert lexicon.definite == ("the",)


def test_another_language_inherits_no_english():
    lexicon = load_settings(ROOT / "data" / "german").lexicon
    assert (lexicon.one, lexicon.clitics, lexicon.indefinite_before_vowel) == ((), {}, "")


NAMES = st.sampled_from([*vars(Settings()), *vars(Lexicon()), "dialogs", "words", "role", "x"])
VALUES = st.recursive(
    st.text(max_size=3) | st.integers() | st.floats() | st.booleans() | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=5,
)


@given(st.dictionaries(NAMES, VALUES, max_size=3))
def test_any_toml_gives_settings_or_a_message(table):
    with suppress(SiturefError):
        assert isinstance(parse_settings(tomli_w.dumps(table)), Settings)


def test_the_manual_shows_every_setting_and_its_true_default():
    manual = (ROOT / "docs" / "corpus.md").read_text(encoding="utf-8")
    shown = manual.split("```toml")[1].split("```")[0]
    parse_settings(shown)
    defaults = [line for line in shown.split("\n") if "e.g." not in line and ".d01]" not in line]
    assert parse_settings("\n".join(defaults)) == Settings()
    manual += (ROOT / "docs" / "languages.md").read_text(encoding="utf-8")
    for name, value in vars(Settings()).items():
        for each in (name, *getattr(value, "__dict__", ())):
            assert re.search(rf"\b{each}\b", manual), each
