"""The gap that hides a target from judges: its phrase, and what beside it would give that away."""

from pipeline.corpus.dialog import Dialog
from pipeline.corpus.settings import Settings
from pipeline.discourse.analysis import Reference, references_in
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.generation.realization import target_material
from pipeline.span import Span
from pipeline.study.items import Item


def items_in(dialog: Dialog, settings: Settings, vocabulary: Vocabulary) -> list[Item]:
    found = references_in(dialog, settings, vocabulary)
    return [_item(reference, dialog, vocabulary) for reference in found if not reference.left_out]


def _item(target: Reference, dialog: Dialog, vocabulary: Vocabulary) -> Item:
    said, material = target.mention, target_material(target, dialog.scene, vocabulary.lexicon)
    last, verb = _gap_end(target, dialog, vocabulary)
    hidden = dialog.words[said.speaker][target.begins : last + 1]
    return Item(
        target.item,
        dialog.name,
        said.speaker,
        said.referent,
        said.span,
        Span(hidden[0].span.start, max(word.span.end for word in hidden)),
        target.begins,
        last,
        verb,
        "" if material.added or material.borrowable else "no true modifier is known",
    )


def _gap_end(target: Reference, dialog: Dialog, vocabulary: Vocabulary) -> tuple[int, str]:
    """The gap's last word, and the verb of a clitic within it."""
    last, clitic, clitics = target.mention.last, target.phrase.clitic, vocabulary.lexicon.clitics
    words = dialog.words[target.mention.speaker][last + 1 : last + 3]
    following = [vocabulary.token(word.text).text for word in words]
    if not clitic and following and following[0] in clitics:
        last, clitic = last + 1, following.pop(0)
    return last, clitics.get(" ".join((clitic, *following[:1])), clitics.get(clitic, ""))
