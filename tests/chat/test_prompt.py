"""What a request shows, and what it must not."""

import base64
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.language import SHIPPED
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.errors import SiturefError
from pipeline.loading.settings_file import parse_settings
from pipeline.systems.chat.prompt import MOST_OBJECTS, Prompt
from pipeline.systems.situations import situations_of
from tests.analysing import SETTINGS, corpus_of
from tests.builders import make_dialog
from tests.chat.asking import THINGS, TRAINING, ask
from tests.generation.test_own_words import EARLIER, LATER, PHRASES
from tests.guides.following import blocks


def prompts(script, settings=SETTINGS, objects=THINGS, **scene):
    situations = situations_of(corpus_of([make_dialog(script, objects=objects, **scene)], settings))
    prompt = Prompt(SHIPPED / settings.language / "prompt.txt", settings)
    return [prompt.written(situations.context(item), False) for item in situations.features.index]


def test_it_shows_the_target_its_neighbours_and_the_marked_dialog():
    script = "f: [the door by [the red one|D2]|D1] [both|D1,D2] / g: open the uh [the door|D1] now"
    text = prompts(script)[-1]
    assert 'target:\n#1: door, at x 1, y 2; earlier called "the door by the red one"\n' in text
    assert '\n#2: door, at x 3, y 4; earlier called "the red one"\n' in text
    assert "f: [the door by [the red one](#2)](#1) [both](#1, #2)\ng: open ____\n" in text


def test_without_a_scene_it_shows_what_has_been_mentioned_and_its_latest_descriptions():
    said = ("a box", "the red box", "the big box", "that one", "the old box", "a box")
    script = " ".join(f"[{each}|B]" for each in said)
    text = prompts(f"f: {script} / g: open [it|D]", objects=[])[-1]
    assert '#1: thing; earlier called "the big box", "the old box", "a box"' in text


@given(st.lists(EARLIER, max_size=3), PHRASES, LATER)
def test_nothing_from_the_onset_on_changes_it(earlier, phrase, later):
    before = f"f: well {' so '.join(earlier)} / g: open"
    at = len(prompts(f"{before} [it|A]")) - 1
    assert prompts(f"{before} {phrase} {later}")[at] == prompts(f"{before} [the red door|A]")[at]


def test_german_gets_its_own_prompt_with_the_case_and_the_pose():
    settings, button = parse_settings('language = "de"'), SceneObject("K", "knopf", 0, 2)
    (text,) = prompts("g: geh weg vom [Knopf|K]", settings, [button], poses=[Pose(0, 0, 0, 0)])
    assert "90 Grad nach links, außer Sicht" in text and "im Dativ" in text
    assert "g: geh weg von ____" in text


def test_only_declared_columns_and_the_nearest_objects_are_shown():
    extra = {"colour": "red", "owner": "private"}
    things = [SceneObject(f"O{n:03}", "door", n, 0, extra=extra) for n in range(100)]
    settings = parse_settings('[scene]\nfeatures = ["colour"]')
    (text,) = prompts("g: open [it|O099]", settings, things)
    assert text.count("colour red") == MOST_OBJECTS and "x 70," in text
    assert "private" not in text and "O099" not in text


def test_a_template_and_examples_of_the_users(tmp_path, mock):
    (tmp_path / "p.txt").write_text("{{ target.noun }}? {{ dialog }}", encoding="utf-8")
    dialogs = [make_dialog("g: so [it|D1]", objects=THINGS)]
    ask(tmp_path, mock.url, 'prompt = "p.txt"\nexamples = 2', dialogs)
    *examples, last = mock.requests[0]["messages"]
    assert last == {"role": "user", "content": "door? g: so ____"}
    assert [each["role"] for each in examples] == ["user", "assistant"] * 2
    spoken = {" ".join(target.phrase.words) for target in TRAINING.targets}
    assert {each["content"] for each in examples[1::2]} <= spoken


def test_the_manuals_template(tmp_path, mock):
    (tmp_path / "p.txt").write_text(*blocks("chat.md", "jinja"), encoding="utf-8")
    ask(tmp_path, mock.url, f'prompt = "p.txt"\n{blocks("chat.md", "toml")[1]}')
    request = mock.requests[0]
    assert "a noun phrase for the door #1." in request["messages"][0]["content"]
    assert request.keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{dialog}", "neither the dialog nor the target"),
        ("{{ dialogue }}", "no variable dialogue"),
        ("\n{{ dialog", "line 2"),
        ("{{ target.colour }}", "cannot be filled in"),
        ("{{ '{x}'.format(y=dialog) }}", "cannot be filled in"),
    ],
)
def test_a_faulty_template_sends_nothing(tmp_path, mock, template, message):
    (tmp_path / "p.txt").write_text(template, encoding="utf-8")
    with pytest.raises(SiturefError, match=rf"p\.txt.*{message}"):
        ask(tmp_path, mock.url, 'prompt = "p.txt"')
    assert not mock.headers


def test_pictures_go_only_if_asked_for_and_are_kept_as_digests(tmp_path, mock):
    def pictured(name):
        return [make_dialog("g: open [it|D2]", objects=[THINGS[0], replace(THINGS[1], image=name)])]

    (tmp_path / "red-door.png").write_bytes(b"one")
    ask(tmp_path, mock.url, "", pictured("red-door.png"))
    for content in (b"one", b"one", b"other"):
        (tmp_path / "red-door.png").write_bytes(content)
        ask(tmp_path, mock.url, "pictures = true", pictured("red-door.png"))
    plain, _, (label, picture, _) = (each["messages"][0]["content"] for each in mock.requests)
    assert (
        isinstance(plain, str) and label["text"] == "#2:" and "red-door" not in str(mock.requests)
    )
    assert (
        picture["image_url"]["url"]
        == f"data:image/png;base64,{base64.b64encode(b'other').decode()}"
    )
    assert not any(b"base64" in file.read_bytes() for file in tmp_path.glob("study/chat/*"))
    for name, message in (("", "no pictures to send"), ("door.svg", "only PNG")):
        with pytest.raises(SiturefError, match=message):
            ask(tmp_path, mock.url, "pictures = true", pictured(name))
