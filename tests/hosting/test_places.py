"""The open link, and who holds a place."""

import csv
import io
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.collect.database import hosted_fingerprint
from pipeline.score.results import summary_lines
from tests.scoring.builders import judgments_of, return_download
from tests.study.builders import exported_study


def first_judge(exported):
    judgments = judgments_of(exported.study, exported.key.id, [])
    assert not judgments.problems
    judge = judgments.keys[exported.key.id].judges[0]
    return judge.option_1, judge.option_2, judge.released_answers


def pay_table(visitor):
    text = visitor.get(f"{visitor.researcher}/participants.csv").text
    return {row["participant"]: row for row in csv.DictReader(io.StringIO(text))}


def test_each_participant_gets_the_next_free_place_and_returns_to_it(host):
    visitor = host(id_parameter="PID")
    visitor.client.post(f"{visitor.link('judge01')}api/load")
    mailed = visitor.link("judge02")
    assert "Begin" in visitor.get(f"/{visitor.site.open_path}?PID=scanner").text
    first, second = visitor.join("007"), visitor.join("7&STUDY=1")
    assert [first, second] == [visitor.link("judge02"), visitor.link("judge03")]
    assert "This place is taken" in visitor.get(mailed).text
    assert visitor.client.post(f"{mailed}api/load").status_code == 404

    visitor = host(id_parameter="PID")
    assert visitor.join("007") == first
    assert visitor.get(f"/{visitor.site.open_path}?PID=7").location == f"..{second}"


def test_a_rush_fills_each_place_before_any_is_copied(host, exported):
    site = host(id_parameter="PID").site
    with ThreadPoolExecutor(12) as pool:
        given = list(
            pool.map(lambda n: site.register.join(exported.key.id, f"p{n}", ""), range(12))
        )
    assert sorted(Counter(place.judge for place in given).values()) == [1] * 4 + [2] * 4


def test_the_open_link_needs_an_id_and_stays_open_until_it_is_closed(host):
    assert host().join("early") == 404
    visitor = host(id_parameter="PID", release_after=30, public_url="https://lab.invalid/s/")
    assert [visitor.join(name) for name in ("", "{{%25PID%25}}", "x" * 101)] == [400] * 3
    visitor = host()
    first, snapshot = visitor.join("p1"), visitor.site.snapshot
    assert (first, snapshot.release_after, snapshot.public_url) == (
        visitor.link(),
        30,
        "https://lab.invalid/s/",
    )
    host(id_parameter=False)
    reply = (visitor := host()).get(f"/{visitor.site.open_path}?PID=p2")
    assert (reply.status_code, "no newcomers" in reply.text) == (404, True)
    assert visitor.get(f"/{visitor.site.open_path}?PID=p1").location == f"..{first}"
    visitor = host(id_parameter=True)
    assert visitor.join("p2") == visitor.link("judge02")


@pytest.mark.parametrize("parameter", ["PROLIFIC_PID", "workerId", "pid"])
def test_each_printed_link_works_however_a_platform_adds_the_id(host, parameter):
    visitor = host(id_parameter=parameter)
    for link in visitor.site.open_links("/").values():
        placeholder = f"{{{{%{parameter}%}}}}"
        forms = [f"{link}?{parameter}=w1&SESSION_ID=2"]
        forms += [f"{link}&a=1&{parameter}=w1"] * ("?" in link)
        forms += [link + "w1"] * link.endswith("=")
        forms += [link.replace(placeholder, "w1")] * (placeholder in link)
        for form in forms:
            assert visitor.press(form).location == f"..{visitor.link()}", form
    assert list(pay_table(visitor)) == ["w1"]


def test_a_released_places_answers_are_kept_marked_and_not_counted(host, exported):
    visitor, trials = host(id_parameter="PID"), exported.trials()
    abandoned = visitor.join("gone")
    for trial in trials[:3]:
        visitor.answer(trial, "1")
    assert "3 of 12" in visitor.get(visitor.researcher).text
    before, form = hosted_fingerprint(exported.study), visitor.form("release")
    visitor.submit(form)
    assert hosted_fingerprint(exported.study) != before
    assert visitor.answer(trials[3], link=abandoned).status_code == 410
    assert "researcher has released" in visitor.get(visitor.join("gone")).text

    successor = visitor.join("next")
    # The researcher's browser sends the form again.
    assert visitor.submit(form).status_code == 303
    assert "<td>gone</td>" in visitor.get(visitor.researcher).text.partition("Released places")[2]
    assert visitor.client.post(f"{successor}api/load").json["result"]["answers"] == {}
    visitor.answer(trials[0], "2", link=successor)
    assert first_judge(exported) == (0, 1, 3)
    judgments = judgments_of(exported.study, exported.key.id, [])
    assert judgments.keys[exported.key.id].uncounted_people == {"released": 1}
    assert summary_lines(judgments)[-1].endswith("kept but not counted: 3.")


def test_a_release_on_stale_counts_is_refused(host, exported):
    visitor = host(id_parameter="PID")
    unused = visitor.form("release")
    link = visitor.join("w")
    begun = visitor.form("release")
    assert visitor.submit(unused).status_code == 409
    for trial in exported.trials():
        visitor.answer(trial)
    assert "now has 12 of 12" in visitor.submit(begun).text
    assert visitor.submit({"release": begun["release"]}).status_code == 409
    assert visitor.get(link).status_code == 200
    assert visitor.submit(visitor.form("release")).status_code == 303


def test_a_release_can_be_undone_also_after_someone_else_has_begun(host, exported):
    visitor, trials = host(id_parameter="PID"), exported.trials()
    first = visitor.join("first")
    for trial in trials[:3]:
        visitor.answer(trial, "1")
    visitor.submit(visitor.form("release"))
    visitor.submit(visitor.form("restore"))
    assert (visitor.link(), first_judge(exported)) == (first, (3, 0, 0))
    assert "Released places" not in visitor.get(visitor.researcher).text

    visitor.submit(visitor.form("release"))
    second = visitor.join("second")
    visitor.answer(trials[0], "2", link=second)
    assert first_judge(exported) == (0, 1, 3)
    visitor.submit(visitor.form("restore"))
    assert (first_judge(exported), visitor.get(second).status_code) == ((3, 0, 1), 200)


def test_a_download_counts_only_as_its_own_place_does(host, exported):
    visitor, trials = host(id_parameter="PID"), exported.trials()
    visitor.join("gone")
    for trial in trials[:3]:
        visitor.answer(trial, "1")
    mailed = dict.fromkeys(trials[:3], "1")
    return_download(exported.study, "gone.json", exported.key, mailed, "2026-01-01T10:00:00.000Z")
    assert first_judge(exported) == (3, 0, 0)
    visitor.submit(visitor.form("release"))
    visitor.answer(
        trials[0], "2", link=visitor.join("next"), answered_at="2026-01-02T10:00:00.000Z"
    )
    assert first_judge(exported) == (0, 1, 3)


def test_the_longest_abandoned_place_goes_to_the_next_arrival(host, exported):
    visitor, minutes = host(id_parameter="PID", release_after=30), [0]
    visitor.site.register.clock = lambda: time.time() + 60 * minutes[0]
    visitor.client.post(f"{visitor.link('judge01')}api/load")
    links = [visitor.join(f"w{number}") for number in range(2, 9)]
    for trial in exported.trials("judge02"):
        visitor.answer(trial)
    minutes[0] = 5
    visitor.answer(exported.trials("judge03")[0])
    minutes[0] = 29
    for link in links[3:]:
        visitor.client.post(f"{link}api/load")
    # A page that was merely left open.
    visitor.client.post(f"{links[2]}api/news")

    minutes[0] = 36
    assert pay_table(visitor)["w4"]["state"] == "abandoned"
    assert visitor.get(links[2]).status_code == 200
    arrivals = [visitor.join(name) for name in "abc"]
    assert arrivals[:2] == [visitor.link("judge04"), visitor.link("judge03")]
    # Neither the invited judge01 nor the finished judge02 loses a place, or has it copied.
    assert pay_table(visitor)["c"]["judge"] == "judge05"
    assert "Nothing happened here for a long time" in visitor.get(links[1]).text
    row = pay_table(visitor)["w3"]
    assert (row["state"], row["answered"], row["counted"]) == ("timed out", "1", "false")
    assert row["began"] < row["last_active"]


def test_time_without_a_server_or_a_limit_abandons_nothing(host):
    visitor = host(id_parameter="PID")
    visitor.site.register.clock = lambda: time.time() - 86_400
    for number in range(8):
        visitor.join(f"w{number}")
    host().join("late")
    (visitor := host(release_after=30)).join("later")
    assert [row["state"] for row in pay_table(visitor).values()] == ["started"] * 10


def test_an_earlier_rounds_workers_are_told_listed_and_not_admitted_again(host, exported, tmp_path):
    visitor = host(id_parameter="PID", completion_code="OLD")
    done = visitor.join("-done")
    visitor.join("halfway")
    for trial in [*exported.trials(), exported.trials("judge02")[0]]:
        visitor.answer(trial)
    newer = exported_study(tmp_path, seed=1, out="newer")
    visitor = host(id_parameter="PID", out=newer.out, switch_to=newer.key.id, completion_code="NEW")
    pages = [visitor.get(visitor.join(name)).text for name in ("-done", "halfway")]
    assert all("round of the study is over" in page for page in pages)
    assert [("OLD" in page, "NEW" in page) for page in pages] == [(True, False), (False, False)]
    assert visitor.client.post(f"{done}api/finish").json["result"]["code"] == "OLD"
    assert visitor.join("new") == visitor.link()
    assert "halfway" in visitor.get(visitor.researcher).text.partition("Earlier round")[2]
    columns = ("key", "finished", "answered", "completion_code")
    assert {name: [row[c] for c in columns] for name, row in pay_table(visitor).items()} == {
        "'-done": [exported.key.id, "true", "12", "OLD"],
        "halfway": [exported.key.id, "false", "1", ""],
        "new": [newer.key.id, "false", "0", ""],
    }


@pytest.mark.parametrize("before", ["", "Old text."])
def test_consent_is_recorded_only_for_the_text_that_was_shown(host, before):
    visitor = host(id_parameter="PID", consent=before)
    paths = [f"/{visitor.site.open_path}?PID=w", visitor.link("judge02")]
    left_open = visitor.get(paths[0]).text
    visitor = host(id_parameter="PID", consent="New text.")
    for path, judge in zip(paths, ("judge01", "judge02"), strict=True):
        assert visitor.client.post(path).status_code == 409
        again = visitor.press(path, left_open).text
        assert ("New text." in again, visitor.place(judge).started_at) == (True, None)
        visitor.press(path, again)
        assert visitor.place(judge).consent == "New text."
