"""A small German study, and a look at its screens."""

import re
from dataclasses import replace

from pipeline.bundle.texts import english_entries, read_entries
from pipeline.corpus.language import SHIPPED
from pipeline.corpus.lexicon import ENGLISH
from pipeline.corpus.scene import SceneObject
from pipeline.corpus.settings import Settings, StudySettings
from tests.builders import make_dialog
from tests.study.builders import exported_study

GERMAN = Settings(
    simulated=True,
    language="de",
    lexicon=replace(ENGLISH, nouns={"tuer": "Tür", "piece": "Teil"}),
    study=StudySettings("Bitte mit Kopfhörern.", ("Muttersprache",), activity="Zwei räumen auf."),
)
_SCRIPT = "g: öffne [die Tür|T1] jetzt / f: gut / g: nimm [das Teil|P1] neben [der Tür|T1]"
_THINGS = [SceneObject("T1", "tuer", 0, 0), SceneObject("P1", "piece", 1, 1)]
# Hidden parts count too, and what only a screen reader or a tooltip says.
_ALL_TEXT = """() => {
  const copy = document.documentElement.cloneNode(true);
  for (const node of copy.querySelectorAll("script, style, #option-1, #option-2")) node.remove();
  return [...copy.querySelectorAll("*")].flatMap((node) => [
    ...["title", "alt", "aria-label"].map((name) => node.getAttribute(name)),
    ...[...node.childNodes].filter((child) => child.nodeType === 3).map((child) => child.data),
  ]).join(" ").replace(/<[^>]*>/g, " ");
}"""


def german_study(folder, settings=GERMAN, **options):
    dialog = make_dialog(_SCRIPT, objects=_THINGS)
    return exported_study(folder, [dialog], settings=settings, **options)


def english_in(text):
    """Its words that the English texts have, and the German ones do not."""

    def words(*texts):
        return set(re.findall(r"[^\W\d_]{2,}", re.sub(r"\{\w+\}", "", " ".join(texts)).lower()))

    german = words(*read_entries(SHIPPED / "de" / "texts.toml").values())
    return words(text) & words(*english_entries().values(), "lamp table piece tuer") - german


def assert_german(page, expected):
    """Waits for the screen that shows `expected`."""
    page.get_by_text(expected).locator("visible=true").first.wait_for()
    text = page.evaluate(_ALL_TEXT)
    assert (page.get_attribute("html", "lang"), english_in(text)) == ("de", set())
    assert not re.search("[{}]|undefined", text)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
