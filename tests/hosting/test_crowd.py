"""A simulated crowd, on a platform that offers a returned place to the next person at once."""

import random
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count

import pytest

from pipeline.collect.hosting.site import Hosting, open_site
from pipeline.score.archived import Circumstances
from pipeline.score.judgments import score_study
from tests.hosting.conftest import Visitor
from tests.hosting.test_places import pay_table
from tests.study.builders import exported_study

PLACES = 100


@dataclass
class Worker:
    name: str
    link: str
    trials: list
    leaves_after: int | None
    answered: int = 0


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.extra)])
def test_nobody_is_turned_away_and_every_trial_counts_once(tmp_path, seed):
    study = exported_study(tmp_path, 13, judges=PLACES, max_items=150)
    draw, now, numbers, finished = random.Random(seed), [time.time()], count(), {}
    leavers, running = set(draw.sample(range(PLACES), PLACES // 3)), ExitStack()

    def start(**options):
        running.close()
        hosting = Hosting(None, study.out, study.study, **options)
        visitor = Visitor(running.enter_context(open_site(hosting)))
        visitor.site.register.clock = lambda: now[0]
        visitor.site.register.run("PRAGMA synchronous = OFF")
        return visitor

    def arrive():
        link = visitor.join(name := f"w{(number := next(numbers))}")
        assert isinstance(link, str), f"{name} was refused"
        trials = study.trials(visitor.site.register.by_participant(study.key.id, name).judge)
        return Worker(
            name, link, trials, draw.randrange(len(trials)) if number in leavers else None
        )

    def owed():
        rows = visitor.site.register.progress()
        return PLACES - len({row.place.judge for row in rows if row.is_finished})

    with running:
        visitor = start(id_parameter="PID", completion_code="DONE")
        working = [arrive() for _ in range(PLACES)]
        for step in count():
            # Once the platform has its number, the researcher adds places for what is still owed.
            if not (working := working or [arrive() for _ in range(owed())]):
                break
            if step == 300:
                visitor = start()
            now[0] += 20 / len(working)
            worker = draw.choice(working)
            if worker.answered == worker.leaves_after:
                working.remove(worker)
                working.append(arrive())
                continue
            # The time tells whose answer it is.
            reply = visitor.answer(
                worker.trials[worker.answered], link=worker.link, seconds=int(worker.name[1:])
            )
            assert reply.status_code == 200
            worker.answered += 1
            if worker.answered == len(worker.trials):
                receipt = visitor.client.post(f"{worker.link}api/finish").json["result"]
                assert receipt["code"] == "DONE"
                finished[worker.name] = worker.trials[0].judge
                working.remove(worker)
        assert visitor.join("late") == 409
        paid = pay_table(visitor)
        assert (
            f"<strong>{PLACES}</strong> of {PLACES} judges finished"
            in visitor.get(visitor.researcher).text
        )

    print(f"{len(paid)} came, and {len(finished)} finished")
    first = {judge: name for name, judge in reversed(finished.items())}
    assert {name for name, row in paid.items() if row["finished"] == "true"} == set(finished)
    assert {name for name, row in paid.items() if row["completion_code"]} == set(finished)
    assert {name for name, row in paid.items() if row["counted"] == "true"} == set(first.values())
    scored = score_study(study.study, Circumstances(study.key.id))
    assert Counter(scored.answers.trial) == Counter(trial.trial for trial in study.key.trials)
    assert [f"w{n:.0f}" for n in scored.answers.seconds] == list(scored.answers.judge.map(first))
    assert not scored.judgments.problems


def test_a_newcomer_gets_the_place_whose_page_has_gone_or_else_the_least_advanced(host, exported):
    visitor, now = host(id_parameter="PID"), [time.time()]
    visitor.site.register.clock = lambda: now[0]
    links = {judge: visitor.join(judge) for judge in exported.key.judges}
    for number, judge in enumerate(reversed(links)):
        for trial in exported.trials(judge)[:number]:
            visitor.answer(trial)
    visitor.join("at_once")
    now[0] += 20
    for judge in links.keys() - {"judge02"}:
        visitor.client.post(f"{links[judge]}api/news")
    visitor.join("later")
    given = pay_table(visitor)
    assert (given["at_once"]["judge"], given["later"]["judge"]) == ("judge08", "judge02")


def test_an_idle_place_whose_copy_is_being_worked_on_is_not_given_again(host, exported):
    visitor, now = host(id_parameter="PID", release_after=30), [time.time()]
    visitor.site.register.clock = lambda: now[0]
    links = [visitor.join(name) for name in (*exported.key.judges, "copier")]
    for first in (1, 2):
        now[0] += 35 * 60
        for link in links[first:]:
            visitor.client.post(f"{link}api/load")
    visitor.join("newcomer")
    given = pay_table(visitor)
    assert (given["copier"]["judge"], given["newcomer"]["judge"]) == ("judge01", "judge02")
