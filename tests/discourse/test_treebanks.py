"""Rules and parser against gold syntax. `pytest -s -m "not installed"` prints the figures."""

from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from pipeline.discourse.agreement import cells_in_place
from pipeline.discourse.analysis import analyse
from pipeline.discourse.parser import find_parser, parse_mentions
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.generation.modifiers import Modifier
from pipeline.generation.realization import PhraseMaterial, Slot, realize
from pipeline.generation.slots import Neighbours
from pipeline.loading.settings_file import parse_settings
from tests.discourse.treebanks import annotated_mentions, dialog_of, noun_phrases, sentences_in
from tests.programs import spacy_model

NOMINAL = ("NOUN", "PROPN", "PRON", "ADJ", "NUM", "DET")


@cache
def treebank(data, language):
    if not (files := sorted(data.glob("gum/*.conllu" if language == "en" else "german/*.conllu"))):
        pytest.skip(f"the treebank for {language} is absent")
    if language == "en":
        return [dialog_of(sentences_in(f), annotated_mentions, str.lower) for f in files]
    return [dialog_of(sentences_in(files[0]), noun_phrases)]


def cell_of(node, inflection):
    gender, case = (node.features.get(name, "?").lower() for name in ("Gender", "Case"))
    fitting = (c for c in inflection.cells if c.gender[:3] == gender[:3] and c.case[:3] == case)
    return next(fitting, None) if node.features.get("Number") == "Sing" else None


@pytest.mark.parametrize(
    ("language", "is_parsed", "frames", "subjects"),
    [
        ("en", False, 0.96, 0.7),
        ("de", False, 0.92, 0.55),
        pytest.param("en", True, 0.96, 0.88, marks=pytest.mark.extra),
        pytest.param("de", True, 0.92, 0.8, marks=pytest.mark.extra),
    ],
)
def test_frames_and_subjects(real_data, language, is_parsed, frames, subjects):
    settings = parse_settings(f'language = "{language}"')
    vocabulary, count = Vocabulary(settings.lexicon), Counter()
    for dialog, golds in treebank(real_data, language):
        if is_parsed:
            model = find_parser(real_data, replace(settings, parser=spacy_model(language)))
            dialog = parse_mentions(dialog, model, vocabulary)
        for found in analyse(dialog, settings, vocabulary).mentions:
            said, gold = found.mention, golds[found.mention.referent]
            if gold.frame:
                count.update(frames=1, right=gold.frame == found.phrase.frame)
            # Centering takes no note of the speakers, whose "I" and "you" are easy.
            if found.is_history and gold.head.tag in NOMINAL:
                count.update(gold=gold.is_subject, found=found.subject)
                count.update(both=gold.is_subject and found.subject)
            if gold.frame and (cell := cell_of(gold.head, settings.lexicon.inflection)):
                around = Neighbours(dialog, said.speaker, said.first, said.last, vocabulary)
                cells = cells_in_place(found.phrase, said, around.before, around.after, vocabulary)
                cases = {each.case for each in cells}
                count.update(singular=1, decided=len(cases) == 1, case=cases == {cell.case})
    right, f1 = (
        count["right"] / count["frames"],
        2 * count["both"] / (count["gold"] + count["found"]),
    )
    print(
        f"\n{language}, parsed {is_parsed}: frames {right:.1%}, subject F1 {f1:.3f}; {dict(+count)}"
    )
    assert count["frames"] > 1000 and right >= frames and f1 >= subjects


def test_a_german_phrase_comes_back_from_its_lemmas_gender_and_case(real_data):
    vocabulary = Vocabulary(parse_settings('language = "de"').lexicon)
    ((_, golds),), count = treebank(real_data, "de"), Counter()

    def is_graded(node):
        return node.features.get("Degree", "Pos") != "Pos"

    def lemma(node):
        """The treebank's for "besten" is "gut", from which no gender or case leads back."""
        cited = vocabulary.lexicon.inflection.cited(node.form.lower())
        return cited if is_graded(node) else node.lemma.lower()

    for frame, _, head, (article, *rest) in golds.values():
        cell = cell_of(head, vocabulary.lexicon.inflection)
        is_plain = rest and rest[-1] is head and all(node.tag == "ADJ" for node in rest[:-1])
        if frame and frame.det in ("the", "a") and head.tag == "NOUN" and is_plain and cell:
            modifier = Modifier(tuple(map(lemma, rest[:-1])))
            material = PhraseMaterial("", modifier, True, head.lemma.lower(), gender=cell.gender)
            text = realize(frame, replace(material, slot=Slot(cells=(cell,))), vocabulary)
            gold = " ".join([article.form.lower(), *(node.form for node in rest)])
            is_same = text is not None and text.casefold() == gold.casefold()
            count.update(all=1, same=is_same, with_capitals=text == gold)
            count.update(same_but_graded=is_same and any(map(is_graded, rest)))
            print(f"{gold} -> {text}\n" * (text != gold), end="")
    print(f"\nPhrases that come back: {dict(count)}")
    assert count["all"] > 500 and count["same"] / count["all"] >= 0.95
