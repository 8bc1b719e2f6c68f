"""The open link, and releasing a place."""

from concurrent.futures import ThreadPoolExecutor

from pipeline.scoring.database import hosted_fingerprint
from pipeline.scoring.results import summary_lines
from tests.scoring.builders import judgments_of


def join(visitor, participant):
    reply = visitor.client.post(f"/{visitor.site.open_path}{participant}")
    return reply.location.removeprefix("..") if reply.status_code == 303 else reply.status_code


def test_each_participant_gets_the_next_free_place_and_returns_to_it(host):
    visitor = host(id_parameter="PID")
    visitor.client.post(f"{visitor.link('judge01')}api/load")
    mailed = visitor.link("judge02")
    assert "Begin" in visitor.get(f"/{visitor.site.open_path}preview").text
    first, second = join(visitor, "007"), join(visitor, "7&STUDY=1")
    assert [first, second] == [visitor.link("judge02"), visitor.link("judge03")]
    assert visitor.get(mailed).status_code == 404

    visitor = host(id_parameter="PID")
    assert join(visitor, "007") == first
    assert visitor.get(f"/{visitor.site.open_path}7").location == f"..{second}"


def test_a_rush_fills_each_place_once(host, exported):
    site = host(id_parameter="PID").site
    with ThreadPoolExecutor(12) as pool:
        given = list(
            pool.map(lambda n: site.register.join(exported.key.id, f"p{n}", ""), range(12))
        )
    assert sorted(place.judge for place in given if place) == list(exported.key.judges)
    assert join(host(id_parameter="PID"), "late") == 409


def test_the_open_link_needs_its_option_and_an_id(host):
    visitor = host(id_parameter="PID")
    assert [join(visitor, name) for name in ("", "{{%25PID%25}}", "x" * 101)] == [400] * 3
    assert host().get(f"/{visitor.site.open_path}p1").status_code == 404


def test_a_released_places_answers_are_kept_marked_and_not_counted(host, exported):
    visitor, trials = host(id_parameter="PID"), exported.trials()
    abandoned = join(visitor, "gone")
    for trial in trials[:3]:
        visitor.answer(trial, "1")
    assert "3 of 12" in visitor.get(visitor.researcher).text
    before, form = hosted_fingerprint(exported.study), {"release": visitor.place("judge01").id}
    visitor.client.post(visitor.researcher, data=form)
    assert hosted_fingerprint(exported.study) != before
    assert visitor.answer(trials[3], link=abandoned).status_code == 410
    assert visitor.get(join(visitor, "gone")).status_code == 410

    successor = join(visitor, "next")
    # The researcher's browser sends the form again.
    visitor.client.post(visitor.researcher, data=form)
    page = visitor.get(visitor.researcher).text
    assert "<td>gone</td>" in page.partition("Released places")[2]
    assert visitor.client.post(f"{successor}api/load").json["result"]["answers"] == {}
    visitor.answer(trials[0], "2", link=successor)
    judgments = judgments_of(exported.study, exported.key.id, [])
    judge = judgments.keys[exported.key.id].judges[0]
    assert (judge.answered, judge.option_2, judge.released_answers) == (1, 1, 3)
    assert summary_lines(judgments)[-1].endswith("kept but not counted: 3.")
