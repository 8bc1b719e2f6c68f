import json
import signal
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from benchmarks.annotator import SimulatedAnnotator, marks_in
from pipeline import load_corpus
from pipeline.formats.anvil import read_anvil
from pipeline.formats.anvil_spec import check_against_spec, read_spec
from tests.builders import small_dialog
from tests.corpus.reading import clean, write
from tests.tasks.running import run


def said(dialog):
    return [(dialog.text_of(m), m.referent, m.status) for m in dialog.mentions]


def test_a_marked_corpus_runs_and_its_report_says_how_the_marks_came_about(marking, corpus):
    before = {path: path.read_bytes() for path in corpus.iterdir()}
    opened = marking(corpus)
    assert "Left: 2 dialogs" in opened.text("corpus-left")
    assert opened.text("learned") == "Learned from 4 dialogs"
    annotator = SimulatedAnnotator(opened.page, opened.server.link, True)
    annotator.mark(truth := small_dialog("d01"))
    opened.page.wait_for_selector("text=Learned from 5 dialogs")
    assert "Left: 1 dialog," in opened.text("corpus-left")
    opened.press("Enter")
    assert marks_in(clean(corpus)) == marks_in(truth)
    assert annotator.actions.total() < 2 * len(truth.mentions)
    assert before == {path: path.read_bytes() for path in before}
    written = read_anvil(corpus / "d01.corrected.anvil")
    assert not check_against_spec(written, read_spec(corpus / written.spec), "")

    begun = clean(corpus, "d02")
    assert len(begun.mentions) == 1 and begun.unaccepted > 5
    printed = run(corpus.parent, "--corpus", "corpus")
    assert f"that are ignored: {begun.unaccepted}" in printed
    accepted = sum(m.status == "accepted" for m in (*clean(corpus).mentions, *begun.mentions))
    report = " ".join((corpus.parent / "out/report.html").read_text("utf-8").split())
    assert f"{accepted} were accepted as situref had proposed them" in report


@pytest.mark.extra
@pytest.mark.parametrize("can_download", [True, False])
def test_an_installed_encoder_is_used_if_it_can_be_had(marking, corpus, monkeypatch, can_download):
    pytest.importorskip("transformers")
    if not can_download:
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setenv("HF_HUB_CACHE", str(corpus.parent / "empty"))
    opened = marking(corpus, encoder="auto")
    assert "all-MiniLM-L6-v2" in opened.server.announcement
    assert ("Going on without it" in opened.server.announcement) != can_download
    SimulatedAnnotator(opened.page, opened.server.link, True).mark(truth := small_dialog("d01"))
    opened.page.wait_for_selector("text=Learned from 5 dialogs")
    assert marks_in(clean(corpus)) == marks_in(truth)


def test_from_nothing_but_a_table(marking, tmp_path):
    talk = "speaker,text\nA,open the red door and the box\nB,both <img/src=x> are shut\n"
    write(tmp_path, {"d01.csv": talk})
    opened = marking(tmp_path, "--no-proposals")
    assert opened.text("left") == "Here: 0 marked, 0 to decide"
    assert "<img/src=x>" in opened.text("transcript") and not opened.page.query_selector("img")
    opened.word("the").drag_to(opened.word("red"))
    opened.press("ArrowRight")
    opened.add_object("door", "<b>=red</b>")
    opened.word("box").click()
    opened.press("Shift+ArrowLeft")
    opened.add_object("box")
    opened.word("both").click()
    opened.press("s", "1", "2", "Enter")
    assert "<b>=red</b>" in opened.text("scene")
    box, door = (dialog := clean(tmp_path)).scene.objects
    assert (box.category, box.name, door.category, door.name) == ("box", "", "door", "<b>=red</b>")
    assert said(dialog) == [
        ("the red door", door.id, "by hand"),
        ("the box", box.id, "by hand"),
        ("both", f"{box.id},{door.id}", "by hand"),
    ]
    opened.press("f")
    assert opened.text("notice") == "Every dialog is finished."
    opened.press("z", "z", "z", "z")
    assert [m.referent for m in clean(tmp_path).mentions] == [door.id]
    assert clean(tmp_path).scene.objects == (door,)


def test_a_correction_changes_the_later_proposals(marking, tmp_path):
    rows = "A,go past old mill now\nB,yes\nA,and old mill is left\n"
    write(tmp_path, {"d01.csv": f"speaker,text\n{rows}", "objects.csv": "id,category\nX,a\nY,b\n"})
    opened = marking(tmp_path)
    opened.word("old").drag_to(opened.word("mill"))
    opened.page.click("button[data-choice=Y]")
    assert opened.text("phrase") == "old mill"
    opened.press("Enter")
    assert said(clean(tmp_path)) == [("old mill", "Y", "by hand"), ("old mill", "Y", "accepted")]


def test_the_sound_is_played_around_the_mention_in_its_scene(marking, corpus):
    opened = marking(corpus)
    opened.press("Enter", "Enter", " ")
    opened.page.wait_for_selector(".spoken")
    opened.page.wait_for_function("() => media.paused")
    end = opened.page.evaluate("words.wordsOf(state.current.edges).at(-1).end")
    assert opened.page.evaluate("media.currentTime") > end
    assert opened.page.query_selector("#scene .listener") and opened.page.query_selector(".caption")


def test_an_edit_made_elsewhere_is_never_overwritten(marking, corpus):
    opened, file = marking(corpus), corpus / "d01.corrected.anvil"
    opened.press("Enter")
    edited = file.read_bytes().replace(b">accepted<", b">rejected<")
    file.write_bytes(edited)
    opened.press("Enter")
    assert "was changed elsewhere" in opened.text("notice") and file.read_bytes() == edited
    opened.press("Enter")
    assert len(clean(corpus).mentions) == 1 and b">rejected<" in file.read_bytes()


def test_a_second_tab_cannot_accept_what_it_has_not_shown(marking, corpus, browser):
    opened = marking(corpus)
    other = type(opened)(browser.new_page(), opened.server)
    opened.press("Enter")
    other.press("Enter")
    assert "out of date" in other.text("notice") and len(clean(corpus).mentions) == 1
    other.page.close()


def test_a_kill_loses_no_confirmed_mark_and_the_page_says_what_was_not_saved(marking, corpus):
    opened = marking(corpus)
    opened.press("Enter", "2", "x")
    phrase = opened.text("phrase")
    opened.server.process.kill()
    # The output stays open for as long as the learner's process lives.
    opened.server.process.communicate(timeout=60)
    opened.press("Enter")
    assert "NOT saved" in opened.text("notice")
    assert [m.status for m in clean(corpus).mentions] == ["accepted", "corrected"]
    assert marking(corpus).text("phrase") == phrase


def test_only_the_private_link_answers_and_ctrl_c_ends_it_quietly(marking, corpus):
    server = marking(corpus, "--no-proposals").server
    fetch = build_opener(ProxyHandler({})).open
    assert server.link.startswith("http://127.0.0.1:")
    assert json.load(fetch(f"{server.link}state"))["dialog"]["name"] == "d01"
    for request, status in [
        (Request(f"{server.link[:-2]}/state"), 404),
        (Request(f"{server.link}picture?path=corpus.toml"), 404),
        (Request(f"{server.link}state", headers={"Host": "lab.example.org"}), 400),
        (Request(f"{server.link}state", b'{"kind": "burn"}'), 400),
    ]:
        with pytest.raises(HTTPError) as refusal:
            fetch(request)
        assert refusal.value.code == status
    server.process.send_signal(signal.SIGINT)
    assert "Traceback" not in server.process.communicate(timeout=30)[0]


def test_two_people_mark_apart_and_settle_their_differences(marking, tmp_path):
    talk = "speaker,text\nA,take this then that or those\n"
    write(tmp_path, {"d01.csv": talk, "objects.csv": "id,category\nX,cup\nY,cup\n"})
    for who, marks in {"one": "this1 that1 those2", "two": "this1 that2"}.items():
        opened = marking(tmp_path, "--annotator", who, "--no-proposals")
        assert opened.text("left") == "Here: 0 marked, 0 to decide"
        for mark in marks.split():
            opened.word(mark[:-1]).click()
            opened.press(mark[-1])
        opened.press("f")
    assert not clean(tmp_path).mentions
    opened = marking(tmp_path, "--compare", "one,two")
    assert "Spans: 2 are the same, an F1 of 0.80." in opened.server.announcement
    assert "1 of those 2 are the same (50.0%). Cohen's kappa is 0.00" in opened.server.announcement
    assert (opened.text("phrase"), opened.text("others")) == (
        "that",
        "one: “that”, Xtwo: “that”, Y",
    )
    opened.press("2")
    assert "two: no mention" in opened.text("others")
    opened.press("x", "f")
    made = load_corpus(tmp_path).dialogs["d01"]
    assert said(made) == [("this", "X", "by hand"), ("that", "Y", "by hand")]
