"""A judge's Anvil files, read with the standard library's parser and not with our own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from xml.etree import ElementTree

from pipeline.audit.words import Allowed, Read
from pipeline.design.keys import Key, Trial
from pipeline.design.question import QUESTIONS, form_of

# Each element that may occur, with its XML attributes and its children.
_GRAMMAR: dict[str, tuple[set[str], set[str]]] = {
    "annotation": (set(), {"head", "body"}),
    "head": (set(), {"specification", "video", "info"}),
    "specification": ({"src"}, set()),
    "video": ({"src", "master"}, set()),
    "info": ({"key", "type"}, set()),
    "body": (set(), {"track"}),
    "track": ({"name", "type"}, {"el"}),
    "el": ({"index", "start", "end"}, {"attribute"}),
    "attribute": ({"name"}, set()),
}


def anvil_faults(
    question: str, paths: Sequence[Path], allowed: Allowed, trials: Sequence[Trial], video: str
) -> Iterator[str]:
    """`paths` hold one dialog: whole, or in a part for each trial. Parts may overlap."""
    words: dict[str, dict[Read, None]] = defaultdict(dict)
    asked: list[ElementTree.Element] = []
    for path, trial in zip(paths, trials, strict=False):
        root = _parse(path)
        if strange := next(_strange_parts(root), None):
            yield f"it holds {strange}"
            return
        head = {node.get("src") or node.text for node in root.iterfind("head/*")}
        if unknown := head - {"judging.xml", trial.judge, video}:
            yield f"its head holds {sorted(map(str, unknown))}"
        for track in root.iterfind("body/track"):
            name = track.get("name", "")
            speaker = name.removesuffix(".words")
            if [el.get("index") for el in track] != [str(index) for index in range(len(track))]:
                yield f"the indices of {name} skip, which counts the hidden words"
            if name == "trials":
                asked += track
            elif speaker not in allowed.words or any(_names(el) != ["token"] for el in track):
                yield f"the track {name} holds more than a speaker's words"
            else:
                words[speaker] |= dict.fromkeys((*_times(el), el[0].text or "") for el in track)
        if allowed.hides_targets and not allowed.ends_with(allowed.items[trial.item], words):
            yield f"{path.name} does not end with its trial's gap"
    transcript = {speaker: list(read) for speaker, read in words.items()}
    yield from allowed.faults(transcript)
    if [[(part.get("name"), part.text or "") for part in el] for el in asked] != [
        [
            ("trial", trial.trial),
            allowed.scene_cell(trial),
            *zip(form_of(question).OPTIONS, trial.texts, strict=True),
        ]
        for trial in trials
    ]:
        yield "its trials are not exactly the key's IDs, targets and options, in time order"
    elif allowed.hides_lengths:
        shown = {(start, end) for read in transcript.values() for start, end, _ in read}
        shown |= {(silence.start, silence.end) for silence in allowed.stimulus.cuts.silences}
        if any(_times(el) not in shown for el in asked):
            yield "a trial's times are not its blank's, so they may count the hidden words"


def spec_faults(key: Key, path: Path, speakers: Set[str]) -> Iterator[str]:
    def content(spec: Path) -> set[str]:
        nodes = list(_parse(spec).iter())
        texts = {(text or "").strip() for node in nodes for text in (node.text, node.tail)}
        return texts | {value for node in nodes for value in node.attrib.values()}

    fields = form_of(key.question).fields_of(key.trials[0].facts)
    named = {*fields, *(f"{speaker}.words" for speaker in speakers)}
    if unknown := content(path) - content(QUESTIONS / key.question / "judging.xml") - named:
        yield f"it declares {sorted(unknown)}"


def _parse(path: Path) -> ElementTree.Element:
    """The root, with comments and instructions kept: even those outside it become its children."""
    builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
    _, _, content = path.read_bytes().partition(b"?>")
    document = b"<annotation>" + content + b"</annotation>"
    wrapper = ElementTree.fromstring(document, ElementTree.XMLParser(target=builder))
    return wrapper[0] if len(wrapper) == 1 else wrapper


def _strange_parts(root: ElementTree.Element) -> Iterator[str]:
    for node in root.iter():
        attributes, children = _GRAMMAR.get(node.tag, (set(), set()))
        loose = [node.tail] if node.tag in ("info", "attribute") else [node.text, node.tail]
        if any(child.tag not in children for child in node):
            yield f"a comment or an unknown element in <{node.tag}>"
        if not attributes.issuperset(node.attrib):
            yield f"<{node.tag}> with {sorted(node.attrib)}"
        if any(text and text.strip() for text in loose):
            yield f"loose text at <{node.tag}>"


def _names(el: ElementTree.Element) -> list[str | None]:
    return [part.get("name") for part in el]


def _times(el: ElementTree.Element) -> tuple[float, float]:
    return float(el.attrib["start"]), float(el.attrib["end"])
