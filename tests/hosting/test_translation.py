"""A hosted study speaks the language of its snapshot, and the researcher's page English."""

import re
import shutil
from contextlib import closing

from benchmarks.hosting import LOOPBACK, running_server
from tests.study.builders import exported_study
from tests.study.german import assert_german, english_in, german_study
from tests.study.simulated_judge import answer_trials, start


def test_a_german_workers_way_on_a_small_phone(browser, tmp_path):
    german_study(tmp_path)
    (tmp_path / "consent.txt").write_text("Ich nehme freiwillig teil.")
    options = ["--open-link", "PID", "--consent", "consent.txt", "--completion-code", "C1"]
    options += ["--release-after", "30", "--return-url", "https://platform.invalid/"]
    with (
        running_server(tmp_path, *options) as server,
        closing(browser.new_page(viewport={"width": 360, "height": 560})) as page,
    ):
        root = f"http://{LOOPBACK}:{server.port}"
        join, researcher = (
            root + re.search(rf"/{name}/\w+", server.announcement)[0]
            for name in ("join", "researcher")
        )
        page.goto(join)
        assert_german(page, "keine gültige Teilnahmekennung (PID)")
        page.goto(f"{join}?PID=p1")
        assert_german(page, "länger als 30 Minuten")
        page.click("button")
        assert_german(page, "Danke, dass Sie mitmachen")
        own = page.url
        page.click("#start")
        assert_german(page, "Probieren Sie es aus")
        start(page)
        assert_german(page, "Aufgabe 1")
        page.click("#show-items")
        assert_german(page, "Die farbigen")
        page.click("#items-end")
        assert_german(page, "3 Aufgaben sind noch offen")
        page.click("#resume")
        answer_trials(page, lambda _: "1")
        assert_german(page, "Zurück zur Plattform")

        page.goto(researcher)
        assert (page.get_attribute("html", "lang"), "Antwort" in page.content()) == ("en", False)
        page.locator("summary").first.click()
        with page.expect_navigation():
            page.locator("button[name=release]").first.click()
        page.goto(own)
        assert_german(page, "Dieser Platz wurde freigegeben")
        page.goto(f"{root}/judge/0/")
        assert_german(page, "Dieser Link führt ins Leere")


def test_each_round_keeps_its_texts_without_the_corpus_or_the_export(host, exported, tmp_path):
    english = host().link()
    own = tmp_path / "corpus" / "languages" / "de" / "texts.toml"
    own.parent.mkdir(parents=True)
    entries = 'closed.round_title = "<b>Schluss</b>"\nreceipt.return = "</script>\\""\n'
    own.write_text(f'{entries}receipt.submit = "an entry that an earlier release had"')
    second = german_study(tmp_path, out="second")
    host(out=second.out, switch_to=second.key.id)
    for folder in (second.out, tmp_path / "corpus"):
        shutil.rmtree(folder)

    visitor = host()
    german = visitor.link()
    assert r'textContent: "\u003c/script\u003e\""' in visitor.get(german).text
    assert re.search(r'lang="en".*This round is over', visitor.get(english).text, re.S)
    errors = [
        visitor.client.post(f"{german}api/finish"),
        visitor.client.put(f"{german}api/finish"),
        visitor.client.post(f"{german}api/about", data=bytes(100_000)),
        visitor.answer(exported.trials()[0], link=german),
    ]
    assert [reply.status_code for reply in errors] == [409, 405, 413, 403]
    assert english_in(" ".join(reply.json["error"] for reply in errors)) == set()
    assert "No place was named" in visitor.submit({}).text

    third = exported_study(tmp_path, dialogs=1, seed=1, out="third")
    closed = host(out=third.out, switch_to=third.key.id).get(german).text
    assert re.search(r'lang="de".*&lt;b&gt;Schluss.*Diese Runde der Studie', closed, re.S)
