"""A simulated judge, who drives the page through Playwright, or a stand-in for it."""

import json
from pathlib import Path

# Starts the item just before its gap and at high speed. The gap is really played through.
_HURRY = """(id) => {
  const { trials } = JSON.parse(document.getElementById("situref-data").textContent);
  const media = document.getElementById("media");
  const needsNoPlaying = "[data-kind='text'], [aria-pressed='true'], [aria-disabled='false']";
  if (document.querySelector(needsNoPlaying)) return;
  media.playbackRate = 16;
  media.currentTime = Math.max(0, trials.find(({ trial }) => trial === id).start - 0.05);
  if (media.paused) media.play().catch(() => {});
}"""
# The page takes no choice for a moment after each answer.
_SKIP_SETTLING = """() => {
  const wait = setTimeout;
  window.setTimeout = (then, ms) => wait(then, ms === 250 ? 0 : ms);
}"""
_IS_OPEN = "() => document.querySelector('[aria-disabled]').ariaDisabled === 'false'"
_MOVED_ON = """(id) => {
  const screen = document.getElementById("trial");
  return screen.hidden || screen.dataset.trial !== id;
}"""


def start(page, about=(), hurried=True):
    """Get past the instructions and the practice item, unless the page resumed beyond them.

    `about` are replies to the study's questions, in order.
    """
    page.wait_for_function("() => !!document.querySelector('main:not([hidden])')")
    if hurried:
        page.evaluate(_SKIP_SETTLING)
    if page.evaluate("!document.getElementById('welcome').hidden"):
        for number, reply in enumerate(about, start=1):
            page.fill(f"#questions label:nth-of-type({number}) input", reply)
        page.click("#start")
        page.wait_for_function("() => document.getElementById('welcome').hidden")
    if current_trial(page) == "practice":
        page.click("#next")


def current_trial(page):
    """The ID of the trial on the screen, or None."""
    return page.evaluate("document.querySelector('#trial:not([hidden])')?.dataset.trial ?? null")


def listen(page):
    """Play the current item, or have its phrase shown, if the page asks for that."""
    if not page.evaluate(_IS_OPEN):
        page.evaluate(_HURRY, current_trial(page))
        page.evaluate("document.querySelector('#reveal:not([hidden])')?.click()")
        page.wait_for_function(_IS_OPEN)


def give(page, choice):
    """By a click where objects are picked, and otherwise by keys."""
    if page.evaluate("!!document.getElementById('reveal')"):
        named = f"[data-choice={json.dumps(choice, ensure_ascii=False)}]"
        page.click(f"#scene button{named}, #scene g{named} > :first-child")
    else:
        for part in choice.split():
            page.keyboard.press(part[0])


def answer_trials(page, choose, count=None):
    """Answer `count` trials, or all that are left, and return {trial ID: choice}.

    `choose(trial_id)` gives a choice, as a returned table would have it.
    """
    given = {}
    while len(given) != count and (trial := current_trial(page)):
        listen(page)
        given[trial] = choose(trial)
        give(page, given[trial])
        page.wait_for_function(_MOVED_ON, arg=trial)
    return given


def download(page, folder):
    """Download the answers so far into `folder`, and return the file's path."""
    with page.expect_download() as pending:
        page.click("#download")
    path = Path(folder) / pending.value.suggested_filename
    pending.value.save_as(path)
    return path


def begin(page, study):
    page.goto(study.url())
    start(page)
    return [trial.trial for trial in study.trials()]
