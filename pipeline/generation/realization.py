"""Turns a frame into words, with a true modifier where the speaker's cannot be borrowed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pipeline.corpus.frame import Det, Frame, Head, Mod
from pipeline.corpus.lexicon import Lexicon, Words
from pipeline.corpus.scene import Pose, Scene, SceneObject
from pipeline.discourse.analysis import Reference
from pipeline.discourse.phrases import Phrase, noun_for
from pipeline.features.space import bearing

_DETERMINER_LISTS = {Det.THE: "definite", Det.A: "indefinite", Det.THAT: "demonstrative"}
_HEAD_LISTS = {Head.ONE: "one", Head.IT: "personal_pronouns", Head.THAT: "demonstrative_pronouns"}
# English spelling misleads about the first sound of these.
_CONSONANT_SOUNDS = ("one", "uni", "use", "usu", "eu")
_VOWEL_SOUNDS = ("hour", "honest", "8")
IN_FRONT = 20.0
BEHIND = 120.0


@dataclass(frozen=True, slots=True)
class Modifier:
    """The words before and after a head."""

    before: Words = ()
    after: Words = ()


@dataclass(frozen=True)
class Material:
    """What a phrase can be made of. `spoken` is the speaker's own, where there is one."""

    category: str
    added: Modifier | None
    spoken: Phrase | None = None

    @property
    def borrowable(self) -> Modifier | None:
        spoken = self.spoken
        if not spoken or not spoken.frame or spoken.frame.mod is Mod.ABSENT:
            return None
        return Modifier(spoken.before, spoken.after) if spoken.before or spoken.after else None

    def borrows(self, frame: Frame) -> bool:
        return frame.mod is Mod.PRESENT and self.borrowable is not None


def material_for(
    referent: str, speaker: str, time: float, scene: Scene, pose: Pose | None, lexicon: Lexicon
) -> Material:
    row = scene.describe(referent, speaker, time)
    added = _true_modifier(row, pose, scene.objects_at(time, speaker).values(), lexicon)
    return Material(row.category if row else "", added)


def target_material(target: Reference, scene: Scene, lexicon: Lexicon) -> Material:
    said, onset = target.mention, target.mention.span.start
    own = material_for(said.referent, said.speaker, onset, scene, scene.pose_at(onset), lexicon)
    return replace(own, spoken=target.phrase)


def realize(frame: Frame, material: Material, lexicon: Lexicon) -> str | None:
    """None if the frame wants a modifier and no true one is known."""
    if material.spoken and frame == material.spoken.frame:
        return spelled(material.spoken.words, lexicon)
    modifier = (material.borrowable or material.added) if frame.mod is Mod.PRESENT else Modifier()
    if modifier is None:
        return None
    before, after = modifier.before, modifier.after
    if frame.det is not Det.NONE and len(before) > 1 and before[0] in lexicon.quantifiers:
        before = before[1:]  # the "one" of "one large dot" stood where the determiner now does
    if frame.head is Head.NONE and not before:
        before, after = _without_head(after, lexicon), ()
    determiner = _word(_DETERMINER_LISTS.get(frame.det), material.category, lexicon)
    head = _word(_HEAD_LISTS.get(frame.head), material.category, lexicon)
    if frame.head is Head.NOUN:
        head = noun_for(material.category, lexicon)
    return spelled(" ".join((determiner, *before, head, *after)).lower().split(), lexicon)


def spelled(words: Sequence[str], lexicon: Lexicon) -> str:
    """Joins fluent words, with "a" and "an" chosen by one rule for every source."""
    before_vowel, result = lexicon.indefinite_before_vowel, list(words)
    if before_vowel in lexicon.indefinite:
        for index, following in enumerate(words[1:]):
            if words[index] in (lexicon.indefinite[0], before_vowel):
                is_vowel = following.startswith((*"aeiou", *_VOWEL_SOUNDS))
                is_vowel = is_vowel and not following.startswith(_CONSONANT_SOUNDS)
                result[index] = before_vowel if is_vowel else lexicon.indefinite[0]
    return " ".join(result)


def _word(word_list: str | None, category: str, lexicon: Lexicon) -> str:
    if word_list is None:
        return ""
    forms = lexicon.forms.get(category) or lexicon.forms.get(category.lower(), {})
    usual: Words = getattr(lexicon, word_list)
    return forms.get(word_list, usual[0] if usual else "")


def _without_head(after: Words, lexicon: Lexicon) -> Words:
    """ "on the left" becomes "left"; any other modifier stays as it is."""
    place = next((name for name, text in lexicon.places.items() if text == " ".join(after)), "")
    return tuple(lexicon.bare_places.get(place, "").split()) or after


def _true_modifier(
    referent: SceneObject | None,
    pose: Pose | None,
    present: Collection[SceneObject],
    lexicon: Lexicon,
) -> Modifier | None:
    """From the listener's pose, else the object's name, else its place among those `present`."""
    if referent is None:
        return None
    is_there = referent in present
    if pose and is_there and referent.x is not None and referent.y is not None:
        return _placed(_side(bearing(pose, referent.x, referent.y)), lexicon)
    named = _from_name(referent, lexicon)
    return named or (_placed(_place_among(referent, present), lexicon) if is_there else None)


def _placed(place: str, lexicon: Lexicon) -> Modifier | None:
    words = tuple(lexicon.places.get(place, "").split())
    return Modifier(after=words) if words else None


def _side(angle: float) -> str:
    if abs(angle) <= IN_FRONT:
        return "front"
    if abs(angle) > BEHIND:
        return "behind"
    return "left" if angle > 0 else "right"


def _from_name(referent: SceneObject, lexicon: Lexicon) -> Modifier | None:
    name = tuple(referent.name.lower().replace("_", " ").split())
    noun = tuple(noun_for(referent.category, lexicon).lower().split())
    if name and name[0] in lexicon.definite + lexicon.indefinite:
        name = name[1:]
    if not name or name == noun:
        return None
    for start in range(len(name)):
        if name[start : start + len(noun)] == noun:
            return Modifier(name[:start], name[start + len(noun) :])
    if name[0] in lexicon.prepositions:
        return Modifier(after=name)
    if all(word in lexicon.adjectives for word in name):
        return Modifier(before=name)
    return Modifier(after=(*lexicon.called.split(), *name))


def _place_among(referent: SceneObject, present: Collection[SceneObject]) -> str:
    """The side of the objects' bounding box that the referent is most clearly on, if any."""
    xs = [row.x for row in present if row.x is not None]
    ys = [row.y for row in present if row.y is not None]
    if referent.x is None or referent.y is None:
        return ""
    across, upward = referent.x - (min(xs) + max(xs)) / 2, referent.y - (min(ys) + max(ys)) / 2
    size = max(max(xs) - min(xs), max(ys) - min(ys))
    if not size:
        return ""
    if max(abs(across), abs(upward)) < size / 6:
        return "middle"
    if abs(across) >= abs(upward):
        return "right" if across > 0 else "left"
    return "top" if upward > 0 else "bottom"
