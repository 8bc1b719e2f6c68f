"""What judges read in German, and in a language that a user adds."""

import json
import re
import shutil
from dataclasses import replace

import pytest
import tomli_w
from playwright.sync_api import expect

from pipeline.bundle.texts import RETIRED, english_entries, read_entries, shipped_entries
from pipeline.bundle.translation import load_translation, translation_problems
from pipeline.corpus.language import SHIPPED
from pipeline.design.question import QUESTIONS, question_names
from pipeline.errors import Severity, SiturefError
from tests.scoring.builders import judgments_of
from tests.study import simulated_judge as judge
from tests.study.german import GERMAN, assert_german, english_in, german_study
from tests.tasks.running import ROOT, run_luigi

DUTCH = replace(GERMAN, language="nl")
PRACTICE = (SHIPPED / "en" / "practice.json").read_text("utf-8")
SOUNDS = {code: (SHIPPED / code / "practice.mp3").read_bytes() for code in ("en", "de")}


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(offline=True, viewport={"width": 360, "height": 560}), []
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    page.close()
    assert faults == []


def write(corpus, name, content):
    path = corpus / "languages" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize("code", sorted(path.name for path in SHIPPED.iterdir()))
def test_a_language_that_ships_is_whole(code):
    """Loading compares the placeholders."""
    translation = load_translation(None, code)
    assert list(translation.texts.entries) == list(english_entries())
    assert (translation.warnings, translation.sound) == ([], SOUNDS[code])


def test_the_code_names_exactly_the_entries_that_there_are():
    folders = (ROOT / "pipeline" / name for name in ("bundle", "collect", "questions"))
    files = [p for f in folders for p in f.rglob("*") if p.suffix in (".py", ".js", ".html")]
    sections = "|".join({name.partition(".")[0] for name in english_entries()})
    pattern = rf"""(?:["']|{{{{ )((?:{sections})\.\w+)(?:["']| }}}})"""
    named = {name for path in files for name in re.findall(pattern, path.read_text("utf-8"))}
    named -= {"receipt.message", "receipt.return_url", "trial.trial"}  # variables
    named -= {"welcome.html", "keys.html", "instructions.txt", *RETIRED}
    own = (shipped_entries(path) for path in QUESTIONS.glob("*/languages/en/texts.toml"))
    entries = {name.removesuffix("_one") for each in (english_entries(), *own) for name in each}
    assert named == {name for name in entries if re.match(rf"({sections})\.", name)}


@pytest.mark.parametrize("question", question_names()[1:])
def test_each_question_is_worded_in_german_and_can_be_in_any_language(question, tmp_path):
    folder = QUESTIONS / question / "languages"
    english, german = (folder / code / "texts.toml" for code in ("en", "de"))
    assert list(read_entries(german, english)) == list(shipped_entries(english))
    assert load_translation(None, "de", question).warnings == []

    own = shutil.copytree(SHIPPED / "de", tmp_path / "languages" / "nl")
    (warned,) = load_translation(tmp_path, "nl", question).warnings
    assert f"asked in English, for want of {question}.txt and {question}.toml" in warned.cause
    shutil.copy(german, own / f"{question}.toml")
    (own / f"{question}.txt").write_text("Welkom", encoding="utf-8")
    dutch = load_translation(tmp_path, "nl", question)
    assert (dutch.warnings, dutch.instructions) == ([], "Welkom")
    assert dutch.texts["header.title"] == shipped_entries(german)["header.title"]
    (own / f"{question}.toml").write_text('[check]\nphrase = "Let op"', encoding="utf-8")
    with pytest.raises(SiturefError, match=r"check\.phrase.* no placeholder"):
        load_translation(tmp_path, "nl", question)


def test_a_german_judges_way_on_a_small_phone(page, tmp_path):
    study = german_study(tmp_path, audio=True)

    def assert_trial(expected):
        assert_german(page, expected)
        parts = "#target-id .ring #transcript>*>*>.current #option-2 #replay #seek #next #download"
        for selector in parts.split():
            expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)

    page.goto(study.url())
    assert_german(page, "Bei 3 dieser Lücken")
    page.click("#start")
    assert_trial("Erst anhören")
    page.click("#replay")
    expect(page.locator(".spoken")).to_be_visible()
    judge.start(page)
    assert_trial("Aufgabe 1: Was passt besser?")
    expect(page.locator("#target-name")).to_have_text("Tür")
    page.set_viewport_size({"width": 770, "height": 560})
    assert_trial("Aufgabe 1")
    page.set_viewport_size({"width": 360, "height": 560})
    page.click("#next")
    judge.answer_trials(page, lambda _: "1")
    assert_german(page, "Eine Aufgabe ist noch offen")
    page.click("#show-items")
    assert_german(page, "Die farbigen")
    page.get_by_label("Aufgabe 1, offen").click()
    judge.answer_trials(page, lambda _: "equal")
    assert_german(page, "Ein letzter Schritt")
    judge.download(page, study.study / "answers")
    assert_german(page, "mit 3 von 3 Antworten")
    assert judgments_of(study.study, study.key.id, []).keys[study.key.id].judges[0].equal == 1


def test_the_german_instructions_have_only_anvils_names_in_english(tmp_path):
    text = (german_study(tmp_path).bundle() / "instructions.txt").read_text("utf-8")
    assert english_in(text) == {"equal", "silent", "trials"}
    assert "HINWEISE DER STUDIENLEITUNG\n\nBitte mit Kopfhörern." in text


def test_a_users_language_is_shown_as_text_and_needs_no_sound(page, tmp_path):
    markup = '</script><img src=x onerror="window.hit=1"><!--&amp;\'{{'
    sections = {}
    for name, text in english_entries().items():
        heading, _, entry = name.partition(".")
        sections.setdefault(heading, {})[entry] = f"{text} één {markup}"
    corpus = tmp_path / "corpus"
    write(corpus, "nl/texts.toml", tomli_w.dumps(sections).replace("\n", "\r\n").encode("utf-16"))
    write(corpus, "nl/instructions.txt", "Kies één zin.\r\nBedankt.".encode("utf-8-sig"))
    practice = json.loads(PRACTICE) | {"option_1": f"die {markup} {{{{ data }}}}"}
    write(corpus, "nl/practice.json", json.dumps(practice).encode("utf-8-sig"))
    study = german_study(tmp_path, DUTCH, audio=True)
    assert not [each for each in study.warnings if each.file.startswith("languages")]
    instructions = (study.bundle() / "instructions.txt").read_text("utf-8")
    assert instructions.startswith("Kies één zin.\nBedankt.\n\nON A PHONE één")

    page.goto(study.url())
    assert page.title() == f"Which phrase fits better? één {markup}"
    page.click("#start")
    expect(page.locator("#hint")).to_have_text(
        f"{english_entries()['hint.practice_read']} één {markup}"
    )
    expect(page.locator("#option-1")).to_have_text(practice["option_1"])
    expect(page.locator("#player")).to_be_hidden()
    assert page.get_attribute("#player", "aria-label") == f"Recording één {markup}"
    found = page.evaluate("[document.documentElement.lang, window.hit, document.images.length]")
    assert found == ["nl", None, 1]


def test_a_language_without_a_folder_gets_english_and_one_warning(tmp_path):
    study = german_study(tmp_path, DUTCH)
    (warning,) = (each for each in study.warnings if each.file == "languages/nl")
    assert "English in place of texts.toml, instructions.txt, practice.json" in warning.cause
    assert translation_problems(tmp_path / "corpus", "nl") == [warning]
    assert '<html lang="en">' in (study.bundle() / "index.html").read_text("utf-8")


def test_missing_entries_come_from_the_shipped_folder_or_else_from_english(tmp_path):
    for code in ("de", "nl"):
        write(tmp_path, f"{code}/texts.toml", '[trial]\nequal = "Egal"')
    german, dutch = (load_translation(tmp_path, language) for language in ("de-AT", "nl"))
    shipped = read_entries(SHIPPED / "de" / "texts.toml")
    assert (german.texts.entries, german.warnings) == (shipped | {"trial.equal": "Egal"}, [])
    assert (dutch.texts["trial.equal"], dutch.texts["trial.back"]) == ("Egal", "← Back")
    (warning,) = dutch.warnings
    assert (
        f"{len(shipped) - 1} of the {len(shipped)} entries of texts.toml (header." in warning.cause
    )


@pytest.mark.parametrize(
    ("language", "names", "sound", "is_unused"),
    [
        ("de", ["practice.json"], b"", False),
        ("nl", ["practice.json"], b"", False),
        ("nl", ["practice.json", "Practice.MP3"], b"ID3 own", False),
        ("de", ["practice.mp3"], SOUNDS["de"], True),
        ("nl", ["practice.mp3"], SOUNDS["en"], True),
    ],
    ids=range(5),
)
def test_a_practice_item_has_only_the_sound_beside_it(tmp_path, language, names, sound, is_unused):
    for name in names:
        write(tmp_path, f"{language}/{name}", PRACTICE if name.endswith("json") else "ID3 own")
    translation = load_translation(tmp_path, language)
    assert translation.sound == sound
    assert any("mp3 is not used" in each.cause for each in translation.warnings) == is_unused


FAULTS = {
    "entry trial.equl: there is no such text. Did you mean equal, under [trial]": (
        "texts.toml",
        '[trial]\nequl = "x"',
    ),
    "it has {nummer}, where it needs {number}": ("texts.toml", 'trial.question = "{nummer}"'),
    "it has no placeholder, where it needs {number}": ("texts.toml", 'trial.question = "{number"'),
    "it has {x}, where it needs no placeholder": ("texts.toml", 'trial.equal = "{x}"'),
    "entry trial.equal: it cannot be 3": ("texts.toml", "trial.equal = 3"),
    "entry trial.equal: it cannot be ' '": ("texts.toml", 'trial.equal = " "'),
    "not valid TOML: Invalid value (at line 2": ("texts.toml", "[trial]\nequal = “Gelijk”"),
    "the file is empty": ("instructions.txt", "\n"),
    "no practice item": ("practice.json", PRACTICE[:-5]),
    "$.turns[0].tokens[0]": ("practice.json", PRACTICE.replace('"can", false', '"can"')),
    "unknown field `option1`": ("practice.json", PRACTICE.replace("option_1", "option1")),
    "it has 0 gaps": ("practice.json", PRACTICE.replace("true", "false")),
    "'L9' is none of them": ("practice.json", PRACTICE.replace('"L1", true', '"L9", true')),
    "no MP3 file": ("practice.mp3", "RIFF"),
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_fault_gives_one_error(tmp_path, said):
    name, content = FAULTS[said]
    write(tmp_path, "nl/practice.json", PRACTICE)
    write(tmp_path, f"nl/{name}", content)
    (problem,) = translation_problems(tmp_path, "nl")
    assert (problem.file, problem.severity) == (f"languages/nl/{name}", Severity.ERROR)
    assert said in str(problem)
    with pytest.raises(SiturefError, match=re.escape(said)):
        load_translation(tmp_path, "nl")


@pytest.mark.extra
def test_a_new_or_edited_file_rebuilds_the_bundles(tmp_path):
    corpus = shutil.copytree(ROOT / "data" / "german", tmp_path / "corpus")

    def export():
        return run_luigi(tmp_path, "--corpus", "corpus", task="ExportStimuli")

    for word in ("Gleich", "Egal", "Einerlei"):
        if word != "Gleich":
            write(corpus, "de/texts.toml", f'trial.equal = "{word}"')
        assert export().returncode == 0
        assert f">{word}<" in (tmp_path / "out/bundles/judge01/index.html").read_text("utf-8")
    write(corpus, "de/texts.toml", 'trial.equl = "Egal"')
    failed = export()
    printed = failed.stdout + failed.stderr
    assert (failed.returncode != 0, "Traceback" in printed) == (True, False)
    assert "languages/de/texts.toml, entry trial.equl" in printed
