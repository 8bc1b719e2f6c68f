"""Which targets judges can be asked to find, and that nothing which they get gives one away."""

import json
import random
import re
import shutil
from dataclasses import replace

import pytest

from pipeline.audit.study import audit_study
from pipeline.build.files import files_below
from pipeline.bundle.translation import load_translation
from pipeline.corpus.scene import Pose, SceneObject
from pipeline.corpus.settings import SceneSettings, Settings
from pipeline.design import casting
from pipeline.design.choices import MOST, NEAREST
from pipeline.questions.identify.audit import check_blindness
from tests.analysing import items
from tests.builders import make_dialog, small_dialog
from tests.study.builders import exported_study, items_of, page_data
from tests.study.test_audit import edit, failure

NAMED = [SceneObject(f"N{n}", "bay", name=name) for n, name in enumerate(("west", "east", "old"))]
SCRIPT = "g: pass [the west bay|N0] slowly / f: done / g: then [the east bay|N1] quickly / f: reply"


def reasons(script, things, settings=Settings(), **scene):  # noqa: B008
    """Each target's reasons for being left out, over enough seeds for it to be due."""
    dialog = make_dialog(script, objects=things, **scene)
    drawn = (items(dialog, settings, seed=seed, hides_targets=True) for seed in range(12))
    return [{i.left_out for i in same} - {casting.ANTECEDENT} for same in zip(*drawn, strict=True)]


def two(**differences):
    return [
        SceneObject(name, "door", **{k: v[at] for k, v in differences.items()})
        for at, name in enumerate("AB")
    ]


@pytest.mark.parametrize(
    ("things", "reason"),
    [
        (two(), casting.INDISTINCT),
        (two(name=("north", "south")), ""),
        (two(image=("a.png", "b.png")), ""),
        (two(x=(0, 1), y=(0, 0)), ""),
        (two(x=(1, 1), y=(0, 0)), casting.INDISTINCT),
        (two(extra=({"colour": "red"}, {"colour": "blue"})), ""),
        (two(extra=({"colour": "red", "goal": "yes"}, {"colour": "red"})), casting.INDISTINCT),
        (two(name=("door", "door"), extra=({"colour": "red"}, {"colour": "blue"})), ""),
        (
            two(image=("a.png",) * 2, extra=({"colour": "red"}, {"colour": "blue"})),
            casting.INDISTINCT,
        ),
        (two(name=("north", "south"))[:1], casting.ALONE),
        (NAMED, casting.NOT_OFFERED),
        (two(name="ab") + [SceneObject(f"X{n}", "door") for n in range(MOST)], casting.CROWDED),
    ],
)
def test_an_item_needs_objects_that_can_be_told_apart(things, reason):
    settings = Settings(scene=SceneSettings(label_columns=("colour",)))
    assert reasons("g: open [the door|A]", things, settings) == [{reason}]


def test_a_listener_who_walks_about_chooses_among_the_nearest():
    things = [SceneObject(f"D{n}", "door", n, 0) for n in range(1, 30)]
    script = f"g: open [the door|D{NEAREST}] / g: open [a door|D{NEAREST + 1}]"
    assert reasons(script, things, poses=[Pose(0, 0, 0, 0)]) == [{""}, {casting.NOT_OFFERED}]


def test_no_pronoun_leads_back_to_a_gap_alone():
    said = ("the west bay", "it", "it", "the big bay", "it")
    dialog = make_dialog(" / ".join(f"g: pass [{each}|N0]" for each in said), objects=NAMED)
    chosen = {
        tuple(
            at for at, i in enumerate(items(dialog, seed=s, hides_targets=True)) if not i.left_out
        )
        for s in range(12)
    }
    assert chosen == {(0, 4), (1, 3)}
    assert [item.is_anaphoric for item in items(dialog)] == [False, True, True, True, True]


def without_ids(folder):
    """What judges get, less the IDs that are drawn from the whole key."""
    found = {}
    for name in files_below(folder):
        if name.startswith(("bundles/", "clips/")):
            found[name] = re.sub(rb"t[0-9a-f]{12}|k[0-9a-f]{10}", b"", (folder / name).read_bytes())
    return found


@pytest.mark.parametrize(
    ("protocol", "audio"), [("strict", True), ("paper", True), ("strict", False)]
)
def test_other_targets_and_another_order_of_the_table_give_the_same_files(
    tmp_path, protocol, audio
):
    dialog, draw = small_dialog("d01"), random.Random(protocol)
    things = draw.sample(dialog.scene.objects, len(dialog.scene.objects))
    mentions = (replace(said, referents=(draw.choice(things).id,)) for said in dialog.mentions)
    other = replace(
        dialog, mentions=tuple(mentions), scene=replace(dialog.scene, objects=(*things,))
    )
    one, two = (
        exported_study(tmp_path / name, [each], audio=audio, protocol=protocol, question="identify")
        for name, each in (("one", dialog), ("other", other))
    )
    assert [t.facts["target"] for t in one.key.trials] != [
        t.facts["target"] for t in two.key.trials
    ]
    assert "attention check" in {trial.sources[0] for trial in one.key.trials}
    assert without_ids(one.out) == without_ids(two.out)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    dialog = make_dialog(SCRIPT, objects=NAMED)
    folder = tmp_path_factory.mktemp("clean")
    study = exported_study(folder, [dialog], audio=True, protocol="strict", question="identify")
    assert len(study.trials()) == len(items_of(dialog))
    return study


def test_each_file_ends_at_its_gap(clean):
    first, second = (path.read_text("utf-8") for path in sorted(clean.bundle().glob("*.anvil")))
    assert "slowly" not in first and "slowly" in second and "quickly" not in second
    assert 'src="silent.mp4"' in first
    for name in ("bundles/judge01/index.html", "clips/trials.csv"):
        assert not re.search('quickly<|quickly"|reply"', (clean.out / name).read_text("utf-8"))


ANVIL, PAGE = "bundles/judge01/d01.0001.anvil", "bundles/judge01/index.html"
LATER = '<el index="2" start="2.25" end="2.5"><attribute name="token">slowly</attribute></el>'


def in_page(change):
    def plant(out):
        change(data := page_data(out / "bundles/judge01"))
        text = json.dumps(data).replace("\\", "\\\\")
        edit(out / PAGE, '(?<=id="situref-data">).*?(?=</script>)', text)

    return plant


def in_text(name, old, new):
    return lambda out: edit(out / name, old, new)


LEAKS = {
    "a field": (in_page(lambda d: d["trials"][0].update(target="N0")), "unknown field"),
    "an order": (in_page(lambda d: d["things"].reverse()), "their order"),
    "fewer objects": (in_page(lambda d: d["scenes"][0].pop()), "their order"),
    "a place": (in_page(lambda d: d["things"][0].update(x=1)), "their places"),
    "a look": (in_page(lambda d: d["things"][0].update(caption="meant")), "as the corpus does not"),
    "a label": (in_page(lambda d: d["dialogs"][0]["labels"].update(N0="bay 1")), "labels"),
    "a pose": (in_page(lambda d: d["trials"][0].update(pose=[0, 0, 9])), "pose"),
    "IDs": (in_page(lambda d: d["trials"][0].update(shows_ids=True)), "shows the IDs"),
    "more sound": (in_page(lambda d: d["trials"][1].update(until=d["trials"][1]["end"])), "plays"),
    "a named gap": (in_text(PAGE, '"\\?",true', '"N0",true'), "words of g"),
    "a named gap in Anvil": (in_text(ANVIL, r"\[\?\]", "[N0]"), "words of g"),
    "later words in Anvil": (in_text(ANVIL, "</track>", f"{LATER}</track>"), "does not end"),
    "one object in Anvil": (in_text(ANVIL, "N1, N2, N0", "N0"), "not exactly"),
    "an order in the table": (
        in_text("clips/trials.csv", "N1, N2, N0", "N0, N1, N2"),
        "not the key",
    ),
    "later words in the table": (in_text("clips/trials.csv", r"\]\]", "]] slowly"), "goes on"),
    "a clip's name": (in_text("clips/trials.csv", r"\.wav", "_N0.wav"), "another clip"),
}


@pytest.mark.parametrize(("plant", "message"), LEAKS.values(), ids=LEAKS)
def test_the_audit_finds(clean, tmp_path, plant, message):
    out = shutil.copytree(clean.out, tmp_path / "out")
    arguments = clean.media, clean.settings, load_translation(None, "en", "identify"), out
    audit_study(clean.key, clean.stimuli, *arguments)
    plant(out)
    with failure(message):
        audit_study(clean.key, clean.stimuli, *arguments)


def test_the_guessers_go_by_what_a_judge_can_see(tmp_path):
    things = [
        SceneObject(name, "bay", x, 0, name) for name, x in zip("abc", (0, 1, 9), strict=True)
    ]
    script = (
        "follower: at [c|c] / g: pass [it|c] to [a|a] and [it|c] / follower: [both|a,b] / g: [b|b]"
    )
    study = exported_study(tmp_path, [make_dialog(script, objects=things)], question="identify")
    found = check_blindness(study.key, study.stimuli)
    shares = {name: rate.value for name, rate in found.guessers.items()}
    assert shares == {"central": 1 / 4, "last_mentioned": 2.5 / 4, "first_listed": 1 / 4}
    assert (found.items, found.chance) == (4, pytest.approx(1 / 3))
