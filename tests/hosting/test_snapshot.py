"""What is served stays as it was until the researcher says otherwise."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pipeline.cli import serve_command
from pipeline.cli.main import main
from pipeline.collect.hosting.site import Hosting, open_site
from pipeline.corpus.settings import Settings, StudySettings
from pipeline.errors import SiturefError
from tests.scoring.builders import judgments_of
from tests.study.builders import exported_study


def shown(visitor):
    link = visitor.link()
    return link, visitor.get(link).data, visitor.get(f"{link}media/d01.wav").data


def test_editing_or_deleting_out_changes_nothing(host, exported):
    before = shown(host())
    for name in ("index.html", "media/d01.wav"):
        with (exported.bundle() / name).open("r+b") as file:
            file.write(b"edited in place")
    assert shown(host()) == before
    shutil.rmtree(exported.out)
    assert shown(host()) == before


def test_only_pages_and_their_media_are_copied_each_once(host, exported):
    (exported.bundle() / "media" / "answers.json").write_text("{}")
    host()
    suffixes = sorted(path.suffix for path in (exported.study / "hosted").iterdir())
    assert suffixes == [".html"] * 8 + [".wav"] * 2


def test_a_new_key_is_hosted_only_on_request(host, exported, tmp_path):
    visitor = host(consent="Agree?")
    old_link = visitor.link()
    visitor.press(old_link)
    visitor.answer(exported.trials()[0])
    newer = exported_study(tmp_path, seed=1, out="newer")
    assert host(out=newer.out).site.snapshot.key == exported.key.id
    with pytest.raises(SiturefError, match=f"Give {newer.key.id}"):
        host(out=newer.out, switch_to="k404")

    visitor = host(out=newer.out, switch_to=newer.key.id)
    assert (visitor.site.snapshot.key, visitor.site.snapshot.consent) == (newer.key.id, "Agree?")
    assert visitor.get(old_link).status_code == 410
    assert list(judgments_of(exported.study, newer.key.id, []).keys) == [exported.key.id]
    assert host(out=newer.out, switch_to=exported.key.id).get(old_link).status_code == 200


def test_consent_and_code_come_from_the_corpus_or_from_options_and_are_kept(host, tmp_path):
    (tmp_path / "corpus").mkdir()
    settings = '[study]\nconsent = "Agree?"\ncompletion_code = "A1"\n'
    (tmp_path / "corpus" / "corpus.toml").write_text(settings)
    assert host().site.snapshot.completion_code == "A1"
    shutil.rmtree(tmp_path / "corpus")
    host(completion_code="B2")
    snapshot = host().site.snapshot
    assert (snapshot.consent, snapshot.completion_code) == ("Agree?", "B2")


@pytest.mark.parametrize("back_in_out", [False, True])
def test_a_round_keeps_its_code_and_return_address(host, exported, tmp_path, back_in_out):
    def terms(**options):
        snapshot = host(**options).site.snapshot
        return snapshot.consent, snapshot.completion_code, snapshot.return_url

    newer = exported_study(tmp_path, seed=1, out="newer")
    settings = tmp_path / "corpus" / "corpus.toml"
    settings.write_text('[study]\nconsent = "Old?"\ncompletion_code = "A1"\n')
    host()
    given = {"consent": "New?", "completion_code": "B2", "return_url": "https://back.invalid/"}
    assert terms(out=newer.out, switch_to=newer.key.id, **given) == tuple(given.values())
    out = exported.out if back_in_out else newer.out
    assert terms(out=out, switch_to=exported.key.id) == ("New?", "A1", "")
    settings.write_text('[study]\nconsent = "Edited?"\ncompletion_code = "A1"\n')
    assert terms(switch_to=exported.key.id)[:2] == ("Edited?", "A1")
    assert terms(switch_to=newer.key.id)[1:] == tuple(given.values())[1:]
    with pytest.raises(SiturefError, match="no web address"):
        host(return_url="javascript:alert(1)")


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_database_is_told(host, exported, lose):
    host()
    lose(exported.study / "hosted.sqlite")
    (problem,) = judgments_of(exported.study, exported.key.id, []).problems
    assert (problem.file, "gone or empty" in problem.cause) == ("hosted.sqlite", True)


FAULTS = {
    "no bundles to host": lambda e: shutil.rmtree(e.out),
    "could not be scored": lambda e: shutil.rmtree(e.study / "keys"),
    "which is missing": lambda e: shutil.rmtree(e.bundle("judge03")),
    "needs this file": lambda e: (e.bundle() / "media" / "d01.wav").unlink(),
    "not judge02's page": lambda e: shutil.copy(e.bundle() / "index.html", e.bundle("judge02")),
    "as it was exported": lambda e: (e.bundle() / "index.html").write_text("<p>Saved</p>"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_export_is_refused_and_leaves_nothing(host, exported, cause):
    FAULTS[cause](exported)
    with pytest.raises(SiturefError, match=cause):
        host()
    assert {path.name for path in exported.study.iterdir()} <= {"keys"}


def test_a_copy_that_fails_half_way_puts_nothing_in_force(host, monkeypatch):
    def fill_disk(source, copy):
        copy.write(source.read(10))
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfileobj", fill_disk)
        with pytest.raises(OSError, match="No space"):
            host()
    assert shown(host())[1].endswith(b"</html>\n")


def test_a_damaged_snapshot_is_named_and_can_be_taken_again(host, exported):
    before = shown(host())
    for path in (exported.study / "hosted").glob("*.wav"):
        path.write_bytes(b"")
    with pytest.raises(SiturefError, match="missing or damaged"):
        host()
    assert shown(host(switch_to=exported.key.id)) == before


def test_a_newer_or_damaged_database_is_refused(host, exported):
    path = exported.study / "hosted.sqlite"
    uses = (host, lambda: judgments_of(exported.study, exported.key.id, []))
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 4")
    for use in uses:
        with pytest.raises(SiturefError, match=r"version 4.*Upgrade"):
            use()
    path.write_bytes(b"not a database" * 100)
    for use in uses:
        with pytest.raises(SiturefError, match="restore a backup"):
            use()


def test_the_terms_travel_with_the_export(tmp_path, capsys, monkeypatch):
    asking = Settings(study=StudySettings(consent="Do you agree?", completion_code="A1"))
    exported_study(tmp_path, 1, settings=asking)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(serve_command, "serve", lambda *_: None)
    for options, told in (([], "3 words"), (["--consent", ""], "none"), ([], "none")):
        assert main(["serve", "--port", "0", *options]) == 0
        assert re.search(f"Consent text: {told}.* Completion code: A1", capsys.readouterr().out)


def test_a_second_server_is_refused(host, exported):
    host()
    with (
        pytest.raises(SiturefError, match="another server"),
        open_site(Hosting(None, exported.out, exported.study)),
    ):
        pass
