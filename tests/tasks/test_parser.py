"""The optional parser. The tests that need spaCy and its models are extra."""

import json
import shutil
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from pipeline import load_corpus
from pipeline.corpus.dialog import Parsed
from pipeline.corpus.frame import Role
from pipeline.discourse.parser import find_parser, parse_mentions
from pipeline.discourse.phrases import read_phrase
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import SiturefError
from pipeline.loading.settings_file import load_settings, parse_settings
from pipeline.resources import SAMPLE_CORPUS
from tests.analysing import VOCABULARY, analysed_dialog, cast, targets_of
from tests.builders import make_dialog
from tests.programs import spacy_model


def parsed(script, language="en"):
    settings = replace(parse_settings(f'language = "{language}"'), parser=spacy_model(language))
    model, vocabulary = find_parser(Path(), settings), Vocabulary(settings.lexicon)
    return parse_mentions(make_dialog(script), model, vocabulary), settings


def test_no_parse_however_wrong_reaches_a_feature():
    settings, dialog = load_settings(SAMPLE_CORPUS), load_corpus(SAMPLE_CORPUS).dialogs["d01"]
    dialog = replace(dialog, scene=replace(dialog.scene, objects=()))  # so that no noun is listed
    bare = [
        replace(m, role=None, subject=None, det=None, head=None, mod=None) for m in dialog.mentions
    ]
    wrong = [
        replace(m, parsed=Parsed(Role.COMP, True, dialog.words_of(m)[-1].text, False)) for m in bare
    ]
    plain, misread = (targets_of(replace(dialog, mentions=(*m,)), settings) for m in (bare, wrong))
    features = {target.item: target.features for target in plain}
    assert all(features[target.item] == target.features for target in misread)
    assert [t.phrase.frame for t in plain] != [t.phrase.frame for t in misread]
    assert len(misread) > 20 and {t.role for t in misread} == {Role.COMP}


@pytest.mark.parametrize(
    ("text", "frame"), [("the boat one with nuts", "the/one/+"), ("the one boat", "the/noun/+")]
)
def test_it_replaces_only_a_head_that_the_rules_may_have_wrong(text, frame):
    phrase = read_phrase(
        text.split(), VOCABULARY, (), parsed=Parsed(Role.COMP, False, "boat", True)
    )
    assert str(phrase.frame) == frame


def test_a_missing_parser_gets_one_line(unbuilt):
    (unbuilt.corpus / "corpus.toml").write_text('parser = "en_core_web_xl"')
    (line,) = [line for line in unbuilt.refuse().splitlines() if "error" in line]
    assert ("spacy download en_core_web_xl" if find_spec("spacy") else "'.[parser]'") in line


@pytest.mark.extra
@pytest.mark.parametrize("name", ["~nobody-of-this-name", "a/" + "b" * 5000, "a\0", "json", "a.b"])
def test_a_name_that_is_no_model_gets_a_message(name, tmp_path):
    spacy_model("en")
    with pytest.raises(SiturefError, match=r"holds no spaCy model|is not installed"):
        find_parser(tmp_path, replace(parse_settings(""), parser=name))


@pytest.mark.extra
def test_a_model_is_found_by_its_name(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(spacy_model("en")).parent)
    model = find_parser(tmp_path, parse_settings('parser = "en_core_web_sm"'))
    assert model.name == "en_core_web_sm" and model.name not in sys.modules


@pytest.mark.extra
def test_it_supplies_heads_and_subjects_and_annotations_win():
    script = "g: i think {} uh is wobbling / g: you should grab {}"
    dialog, _ = parsed(script.format("[the lever|L]", "[the lever nearest|L]"))
    first, second = analysed_dialog(dialog).references
    assert (first.subject, second.role, second.phrase.head) == (True, Role.PATIENT, ("lever",))
    dialog, _ = parsed(script.format("[the lever|L|ADJUNCT]", "[the lever nearest|L|head=none]"))
    first, second = analysed_dialog(dialog).references
    assert (first.role, first.subject, second.phrase.frame.head) == (Role.ADJUNCT, False, "none")


@pytest.mark.extra
def test_it_supplies_a_case_that_the_word_lists_leave_open():
    script = "g: Der Roboter holt [das rote Regal|R]"
    dialog, settings = parsed(script, "de")
    slots = (cast(each, settings)[0][1].slot for each in (dialog, make_dialog(script)))
    cases = [[cell.case for cell in slot.cells] for slot in slots]
    assert cases == [["accusative"], ["nominative", "accusative"]]


@pytest.mark.extra
def test_the_model_is_in_the_fingerprint_the_manifest_and_the_report(built):
    settings = parse_settings(f'parser = "{spacy_model("en")}"')
    shutil.copytree(find_parser(Path(), settings).folder, built.corpus / "model")
    (built.corpus / "corpus.toml").write_text(f"parser = '{built.corpus / 'model'}'")
    built.build()
    manifest = (built.out / "manifest.json").read_text("utf-8")
    assert str(built.corpus) not in manifest
    (built.corpus / "corpus.toml").write_text('parser = "model"')
    built.build()
    versions = json.loads(manifest)["versions"]
    assert versions["spacy"].startswith("3.") and versions["en_core_web_sm"].startswith("3.8.0 (")
    assert "model en_core_web_sm 3.8.0 supplied" in (built.out / "report.html").read_text("utf-8")
    assert "up to date" in built.build()
    built.edit("corpus/model/meta.json", '"version":"3.8.0"', '"version":"3.8.1"')
    assert "the parser" in built.build() and built.result() == built.clean_result()
    (built.corpus / "model/parser/model").write_bytes(b"damaged")
    assert "spaCy cannot load it" in built.refuse()
    (built.corpus / "corpus.toml").write_text('parser = "model"\nlanguage = "de"')
    assert "the model is for 'en'" in built.refuse()
