import re
import shutil
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

from benchmarks.annotator import marks_in
from pipeline import load_corpus
from pipeline.cli.main import main
from pipeline.corpus.dialog import Status
from pipeline.corpus.scene import Scene, SceneObject
from pipeline.corpus.settings import Settings
from pipeline.discourse.analysis import analysed_mentions
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.errors import SiturefError
from pipeline.marking.agreement import agreement_of
from pipeline.marking.marks import Mark
from pipeline.marking.objects import add_object
from pipeline.marking.proposer import ModelAdviser, Proposer
from pipeline.marking.sitting import Action, Assignment, Sitting
from pipeline.marking.workplace import Workplace
from pipeline.marking.worksheet import Adviser, CannotError, Worksheet
from tests.builders import make_dialog, small_dialog, write_corpus
from tests.corpus.reading import clean, load, told, write
from tests.programs import spacy_model

SCRIPT = "g: press [the button|B] by [the door|D] now / f: i see it / g: good"
OBJECTS = {"objects.csv": "id,category\nB,button\nD,door\n"}
EDGES = st.tuples(st.integers(0, 6), st.integers(0, 2)).map(lambda p: ("g", p[0], min(7, sum(p))))
ACTIONS = st.one_of(
    st.tuples(st.just("select"), EDGES, st.booleans()),
    st.tuples(st.sampled_from(["move", "go"]), EDGES),
    st.tuples(st.just("confirm"), st.sampled_from([(), ("B",), ("D",), ("B", "D")])),
    st.tuples(st.sampled_from(["reject", "undo"])),
)


def act(folder, *actions, **assignment):
    with closing(Sitting(Workplace(folder), Assignment(proposes=False, **assignment))) as sitting:
        for kind, more in actions:
            sitting.act(Action(kind, sitting.revision, **more))
            assert "finished" in sitting.notice or not sitting.notice
    return sitting


def mark(folder, edges, *referents, **assignment):
    actions = ("select", {"edges": edges}), ("confirm", {"referents": referents}), ("finish", {})
    return act(folder, *actions, **assignment)


@given(st.lists(ACTIONS, max_size=12))
def test_a_run_reads_just_what_the_page_shows_and_undo_restores_all(tmp_path_factory, actions):
    folder = write_corpus(tmp_path_factory.mktemp("c"), [dialog := make_dialog(SCRIPT)])
    write(folder, OBJECTS)
    place = Workplace(folder)
    file = place.file("d01")
    sheet = Worksheet(
        file.read(), Adviser(file.dialog), lambda m: file.write(m, place.spec(folder))
    )
    for name, *arguments in actions:
        with suppress(CannotError):
            getattr(sheet, name)(*arguments)
    shown = {edges: mark.referents for edges, mark in sheet.state.marking.confirmed.items()}
    assert marks_in(load(folder).dialog) == shown
    assert {e: m.referents for e, m in place.file("d01").read().confirmed.items()} == shown
    while sheet.can_undo:
        sheet.undo()
    assert marks_in(clean(folder)) == marks_in(dialog)


def test_marks_follow_their_words_when_the_transcript_is_edited(tmp_path):
    write(tmp_path, {"d01.csv": "speaker,text\ng,open the dor now\n", **OBJECTS})
    mark(tmp_path, ("g", 1, 2), "D")
    write(tmp_path, {"d01.csv": "speaker,text\nf,well\ng,please open the door now\n"})
    dialog = clean(tmp_path)
    assert [(dialog.text_of(m), m.referent) for m in dialog.mentions] == [("the door", "D")]
    write(tmp_path, {"d01.csv": "speaker,text\ng,open the now\n"})
    told(load(tmp_path), "error", "d01.corrected.anvil", "no longer has these words")
    assert "changed under 1 mark" in act(tmp_path).notice


def test_one_annotator_is_compared_with_the_corpus_as_it_was(tmp_path):
    write(write_corpus(tmp_path, [make_dialog(SCRIPT)]), OBJECTS)
    with pytest.raises(SiturefError, match="no dialog was finished by both one and the corpus"):
        act(tmp_path, compared=["one"])
    mark(tmp_path, ("g", 1, 2), "D", annotator="one")
    settle = ("confirm", {"referents": ("D",)}), ("reject", {}), ("finish", {})
    before = act(tmp_path, *settle, compared=["one"]).agreement()
    assert marks_in(load(tmp_path).dialog) == {("g", 1, 2): ("D",)}
    assert act(tmp_path, compared=["one"]).agreement() == before
    assert (before[1].marks, before[1].same_spans, before[1].same_referents) == ((1, 2), 1, 0)


def test_added_objects_do_not_give_away_the_order_of_their_mentions(tmp_path):
    write(tmp_path, {"d01.csv": "speaker,text\ng,go\n"})
    added = [add_object(tmp_path, "door", "", "d01", True, ()).id for _ in range(120)]
    assert len(set(added)) == 120
    assert abs(spearmanr(range(60), [int(each[4:]) for each in added[:60]]).statistic) < 0.3
    assert [row.id for row in clean(tmp_path).scene.objects] == sorted(added)


@pytest.mark.parametrize(
    ("category", "name", "left_out"),
    [
        ("door", "", []),
        ("gate", "", ["that thing", "the gate"]),
        ("door", "The Red_one", ["that thing", "the red one", "the red door"]),
    ],
)
def test_no_mention_is_a_target_whose_words_could_be_in_an_added_description(
    tmp_path, category, name, left_out
):
    new = add_object(tmp_path, category, name, "D01", True, [SceneObject("D", "door")]).id
    phrases = ("that thing", "it", "the gate", "the red one", "the red door", "the door")
    said = "speaker,text\n" + "".join(f"g,see [{each}]({new}) now\n" for each in phrases)
    write(tmp_path, {"d01.csv": said, "d02.csv": said.replace("now", "there"), **OBJECTS})
    for dialog, wanted in zip(load_corpus(tmp_path).dialogs.values(), (left_out, []), strict=True):
        found = analysed_mentions(dialog, Settings(), Vocabulary(Settings().lexicon))
        assert [p for p, each in zip(phrases, found, strict=True) if each.left_out] == wanted
        assert not any(row.extra for row in dialog.scene.objects)


def test_kappa_is_cohens():
    sides = ["aabbcabca", "abbbcaaca"]
    marks = [{("g", n, n): Mark((r,), Status.BY_HAND) for n, r in enumerate(s)} for s in sides]
    expected = cohen_kappa_score(*map(list, sides))
    assert f"kappa is {expected:.2f}." in "".join(agreement_of([marks]).lines("one", "two"))


def test_a_newer_format_is_refused(tmp_path):
    write(tmp_path, {"d01.csv": "speaker,text\ng,open it\n", **OBJECTS})
    mark(tmp_path, ("g", 1, 1), "D")
    file = tmp_path / "d01.corrected.anvil"
    file.write_bytes(re.sub(rb'(situref format"[^>]*>)1', rb"\g<1>2", file.read_bytes()))
    told(load(tmp_path), "error", "format 2", "Upgrade")


def test_exported_proposals_count_once_they_are_accepted_or_changed(corpus, tmp_path, capsys):
    assert main(["tracks", str(corpus), str(tmp_path / "work"), "--language-model", "none"]) == 0
    assert "in 2 dialogs that had none, after learning from 4" in capsys.readouterr().out
    for path in (tmp_path / "work").iterdir():
        shutil.copy(path, corpus)
    truth, file = small_dialog("d01"), corpus / "d01.corrected.anvil"
    assert (clean(corpus).mentions, clean(corpus).unaccepted) == ((), len(truth.mentions))
    assert marks_in(clean(corpus, "d03")) == marks_in(small_dialog("d03"))
    file.write_bytes(re.sub(rb'"referent">\w+', b'"referent">B1,B2', file.read_bytes(), count=1))
    assert [(m.referent, m.status) for m in clean(corpus).mentions] == [("B1,B2", "corrected")]
    file.write_bytes(file.read_bytes().replace(b">proposed<", b">Accepted<"))
    assert marks_in(clean(corpus)).keys() == marks_in(truth).keys()
    file.write_bytes(file.read_bytes().replace(b">Accepted<", b">acepted<", 1))
    told(load(corpus), "error", "'acepted' is no status", "accepted")


def test_with_no_marked_dialog_the_objects_nouns_and_names_give_proposals(tmp_path):
    files = {"d01.csv": "speaker,text\ng,go to the red door and open it\ng,then pass crane bay\n"}
    files["objects.csv"] = "id,category,name\nD,door,\nC,landmark,crane bay\n"
    (corpus := tmp_path / "corpus").mkdir()
    write(corpus, files)
    assert main(["tracks", str(corpus), str(tmp_path)]) == 0
    proposed = re.findall(r'"proposal">([^<]*)', (tmp_path / "d01.corrected.anvil").read_text())
    assert proposed == ["D: the red door", "D: it", "C: crane bay"]


def test_a_name_is_proposed_whole_though_no_such_name_was_marked():
    things = (SceneObject("S", "landmark", name="site of plane crash"), SceneObject("D", "door"))
    said = ["g: pass [the site|S] of [the door|D] now / f: ok"] * 30
    marked = replace(make_dialog(" / ".join(said)), scene=Scene(things))
    new = replace(make_dialog("g: pass the site of the plane crash now"), scene=marked.scene)
    assert list(ModelAdviser(new, Proposer([marked], Settings())).spans({}, None)) == [("g", 1, 6)]


@pytest.mark.extra
def test_exported_roles_are_the_parsers_and_do_not_pass_for_annotated_ones(tmp_path):
    script = "g: [the door|D] that you saw a minute ago is open / g: i think [it|D] opened"
    settings = f'parser = "{spacy_model("en")}"\n'
    exported = {}
    for name, text in {"rules": "", "parsed": settings}.items():
        corpus = write_corpus(tmp_path / name, [make_dialog(script)], text)
        assert main(["tracks", str(corpus), str(corpus / "work")]) == 0
        exported[name] = (corpus / "work/d01.corrected.anvil").read_text().count('"subject">true')
    assert exported["rules"] < exported["parsed"] == 2
    for path in (corpus / "work").iterdir():
        shutil.copy(path, corpus)
    assert [m.role for m in clean(corpus).mentions] == [None, None]
