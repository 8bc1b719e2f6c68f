"""CoNLL-U treebanks as dialogs without punctuation, with the frames and subjects of their trees."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.corpus.dialog import Dialog, Mention, Word, in_order
from pipeline.corpus.frame import Frame
from pipeline.span import Span

DETERMINERS = {"the": "the", "der": "the", "a": "a", "ein": "a"}
DETERMINERS |= dict.fromkeys(("this", "that", "dieser", "jener"), "that")
# What hangs on a noun without being part of its phrase.
OUTSIDE = "case cc mark cop aux nsubj csubj expl obl obj iobj advcl parataxis discourse".split()


@dataclass
class Node:
    id: int
    form: str
    lemma: str
    tag: str
    features: dict
    head: int
    relation: str
    misc: str
    # The written word that it is, or is part of: "it's", "vom".
    word: int | None = None


@dataclass
class Sentence:
    speaker: str = "writer"
    nodes: dict = field(default_factory=dict)
    words: list = field(default_factory=list)

    def below(self, node):
        return [each for each in self.nodes.values() if each.head == node.id]

    def subtree(self, node):
        return [node, *(deep for each in self.below(node) for deep in self.subtree(each))]


class Gold(NamedTuple):
    frame: Frame | None
    is_subject: bool
    head: Node
    nodes: list


def sentences_in(path):
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        sentence, joined_until = Sentence(), 0
        for line in block.split("\n"):
            if line.startswith("#"):
                sentence.speaker = line.partition("# speaker = ")[2] or sentence.speaker
                continue
            number, form, lemma, tag, _, features, head, relation, _, misc = line.split("\t")
            if "-" in number:
                sentence.words.append(form)
                joined_until = int(number.partition("-")[2])
            elif "." not in number:
                features = dict(each.split("=") for each in features.split("|") if "=" in each)
                node = Node(int(number), form, lemma, tag, features, int(head), relation, misc)
                if tag != "PUNCT":
                    sentence.words += [form] * (node.id > joined_until)
                    node.word = len(sentence.words) - 1
                sentence.nodes[node.id] = node
        yield sentence


def annotated_mentions(sentence):
    """GUM's own."""
    opened = {}
    for node in sentence.nodes.values():
        marks = re.search(r"Entity=([^|]*)", node.misc)
        for opens, closes, closed in re.findall(
            r"\((\d+)[^()]*(\))?|(\d+)\)", marks[1] if marks else ""
        ):
            if opens:
                opened.setdefault(opens, []).append(node.id)
            if (name := opens if closes else closed) and opened.get(name):
                yield [sentence.nodes[at] for at in range(opened[name].pop(), node.id + 1)]


def noun_phrases(sentence):
    """Every unbroken phrase around a noun, a pronoun, or an adjective with an article."""
    for node in sentence.nodes.values():
        below = sentence.below(node)
        is_nominal = node.tag in ("NOUN", "PROPN", "PRON") or (
            node.tag == "ADJ" and any(each.relation == "det" for each in below)
        )
        if is_nominal and node.relation not in ("flat", "compound", "det", "fixed"):
            own = [e for e in below if e.relation.partition(":")[0] not in (*OUTSIDE, "conj")]
            # An adverb before the phrase, such as "auch", is no part of it.
            own = [
                e
                for e in own
                if e.tag != "PUNCT" and not (e.relation == "advmod" and e.id < node.id)
            ]
            numbers = {node.id, *(deep.id for each in own for deep in sentence.subtree(each))}
            nodes = [sentence.nodes[at] for at in range(min(numbers), max(numbers) + 1)]
            if all(each.id in numbers or each.tag == "PUNCT" for each in nodes):
                yield nodes


def gold_of(nodes, sentence):
    """None unless they are one phrase. Its frame is None for "my door" or "some doors"."""
    numbers = {node.id for node in nodes}
    tops = [node for node in nodes if node.head not in numbers]
    if len(tops) != 1:
        return None
    (head,) = tops
    fluent = [n for n in nodes if n.tag != "INTJ" and n.relation != "reparandum"] or nodes
    first = sentence.nodes[head.head] if head.relation == "conj" else head
    return Gold(_frame(head, fluent), first.relation.startswith("nsubj"), head, nodes)


def _frame(head, nodes):
    below = [node for node in nodes if node.head == head.id]
    if head.tag in ("PRON", "DET"):
        kind, features = head.features.get("PronType", ""), head.features
        is_plain = len(nodes) == 1 and not {"Poss", "Reflex"} & features.keys()
        is_plain = is_plain and features.get("Case") != "Gen"
        if is_plain and kind == "Prs" and features.get("Person") == "3":
            return Frame.parse("none/it/-")
        return Frame.parse("none/that/-") if is_plain and "Dem" in kind else None
    if nodes[0].features.get("Person") in ("1", "2"):  # "you guys" are the speakers
        return None
    determiners = [n for n in below if n.tag == "DET" or re.search("^det|poss", n.relation)]
    det = DETERMINERS.get(nodes[0].lemma.lower()) if determiners == nodes[:1] else None
    det = det if determiners else "none"
    kind = {"NOUN": "noun", "PROPN": "noun", "ADJ": "none"}.get(head.tag)
    kind = "one" if head.lemma == "one" else kind
    if not det or not kind or any(n.relation in ("case", "conj", "cop") for n in below):
        return None
    is_modified = kind == "none" or len(nodes) > 1 + len(determiners)
    frame = Frame.parse(f"{det}/{kind}/{'+' if is_modified else '-'}")
    return frame if frame.is_sayable else None


def dialog_of(sentences, phrases_in, spell=str):
    """Each sentence is a turn. Each mention has a referent of its own, by which its gold goes."""
    words, mentions, golds, time = {}, [], {}, 0.0
    for sentence in sentences:
        own = words.setdefault(sentence.speaker, [])
        first = len(own)
        for text in sentence.words:
            own.append(Word(Span(time, time := time + 0.25), spell(text)))
        time += 1
        for nodes in phrases_in(sentence):
            nodes = [node for node in nodes if node.word is not None]
            if nodes and (gold := gold_of(nodes, sentence)):
                start, stop = first + nodes[0].word, first + nodes[-1].word
                golds[name := f"R{len(golds)}"] = gold
                span = own[start].span.joined(own[stop].span)
                mentions.append(Mention(sentence.speaker, span, start, stop, (name,)))
    spoken = {speaker: tuple(own) for speaker, own in words.items()}
    return Dialog("treebank", spoken, in_order(mentions)), golds
