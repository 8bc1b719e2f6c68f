import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.build.digests import LARGE, Digests
from pipeline.build.files import files_below
from pipeline.build.journal import take_lease
from pipeline.build.records import Fingerprint, causes, reasons
from pipeline.build.store import Store
from pipeline.errors import SiturefError


@pytest.fixture
def store(tmp_path):
    (tmp_path / "in.txt").write_bytes(b"one")
    return Store({"out": tmp_path / "out", "corpus": tmp_path, "study": tmp_path / "study"})


def fingerprint(store):
    return Fingerprint(inputs={"corpus/in.txt": store.digest("corpus/in.txt")})


def build(store, *paths, then=lambda: None):
    def work(stage):
        for path in paths:
            (stage / path).parent.mkdir(parents=True, exist_ok=True)
            (stage / path).write_bytes(b"result")
        return then()

    store.build("step", fingerprint(store), work, lambda: ())


def why(store):
    return causes(reasons(store.record("step"), fingerprint(store), store.digest))


def results(store):
    return [path for path in files_below(store.out) if not path.startswith(".state")]


def test_a_rebuild_removes_its_own_leftovers_and_no_others(store):
    build(store, "a/b/old", "c/old", "kept")
    (store.out / "c" / "mine").write_bytes(b"")
    build(store, "kept")
    assert results(store) == ["c/mine", "kept"]
    assert not (store.out / "a").exists()


def test_a_failed_build_publishes_nothing(store):
    build(store, "old")
    with pytest.raises(ZeroDivisionError):
        build(store, "new", then=lambda: 1 / 0)
    assert results(store) == ["old"]


def test_an_input_that_changes_during_a_build_is_refused(store, tmp_path):
    def edit():
        (tmp_path / "in.txt").write_bytes(b"two")

    with pytest.raises(SiturefError, match="changed while it was read"):
        build(store, "new", then=edit)
    assert results(store) == []


def test_a_file_that_was_looked_for_in_vain_matters_when_it_appears(store, tmp_path):
    build(store, "new", then=lambda: ["corpus/spec.xml"])
    assert why(store) == []
    (tmp_path / "spec.xml").write_bytes(b"")
    assert why(store) == ["spec.xml was added"]


def test_nothing_outside_the_folder_is_removed(store, tmp_path):
    build(store, "new")
    store.remove(["../in.txt", str(tmp_path / "in.txt")])
    assert (tmp_path / "in.txt").exists()


@pytest.mark.parametrize("size", [10, LARGE])
@pytest.mark.parametrize("pause", [0, 0.05])
def test_a_digest_follows_the_content_whatever_the_times_say(tmp_path, size, pause):
    file, seen = tmp_path / "file", set()
    for letter in b"abcde":
        file.write_bytes(bytes([letter]) * size)
        os.utime(file, (1e9, 1e9))
        time.sleep(pause)
        digests = Digests(tmp_path / "digests.json")
        seen.add(digests.of(file))
        digests.save()
    assert len(seen) == 5


def test_a_team_shares_its_turn_and_others_wait(tmp_path):
    events = []

    def take(team):
        return take_lease(
            tmp_path, team, lambda: events.append("wait"), lambda: events.append(team)
        )

    first, second = take("a"), take("a")
    with ThreadPoolExecutor() as pool:
        other = pool.submit(take, "b")
        while "wait" not in events and not other.done():
            time.sleep(0.01)
        first.lock.release()
        assert events == ["a", "wait"]
        second.lock.release()
        assert first.id == second.id != other.result().id
    assert events == ["a", "wait", "b"]


def test_a_large_file_is_on_disk_before_its_digest_is_remembered(tmp_path, monkeypatch):
    file, synced = tmp_path / "large", []
    file.write_bytes(bytes(LARGE))
    monkeypatch.setattr(os, "fsync", lambda opened: synced.append(os.fstat(opened).st_ino))
    monkeypatch.setattr(time, "time", lambda: file.stat().st_ctime + 10)
    Digests(tmp_path / "digests.json").of(file)
    assert synced == [file.stat().st_ino]
