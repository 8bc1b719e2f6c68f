"""The simulated sample as a lab would have it: utterances with inline mentions, in ELAN."""

import random
import shutil
from functools import cache

import pympi

from pipeline import load_corpus
from pipeline.resources import SAMPLE_CORPUS
from pipeline.span import Span


@cache
def true_dialogs():
    return load_corpus(SAMPLE_CORPUS).dialogs


def utterances(dialog):
    """Speaker, span and text. They are cut as by hand: from 0.1 s too tight to 0.3 s too wide."""
    draw = random.Random(dialog.name)
    for speaker, words in dialog.words.items():
        texts, inside = [word.text for word in words], set()
        for mention in reversed([m for m in dialog.mentions if m.speaker == speaker]):
            if not mention.exclude:
                texts[mention.first] = f"[{texts[mention.first]}"
                texts[mention.last] += f"]({mention.referent})"
                inside.update(range(mention.first + 1, mention.last + 1))
        first = 0
        for stop in range(1, len(words) + 1):
            span = Span(words[first].span.start, words[stop - 1].span.end)
            if stop == len(words) or (
                span.gap_to(words[stop].span).lasts(0.6) and stop not in inside
            ):
                early, late = draw.uniform(-0.1, 0.3), draw.uniform(-0.1, 0.3)
                rough = Span(max(0, span.start - early), span.end + late)
                yield speaker, rough if rough.lasts(0.1) else span, " ".join(texts[first:stop])
                first = stop


def write_stripped(folder, name, to, tier="{} - utterances", edit=lambda text: text):
    eaf = pympi.Eaf()
    for speaker, span, text in utterances(true_dialogs()[name]):
        own = tier.format(speaker) if isinstance(tier, str) else tier[speaker]
        if own not in eaf.get_tier_names():
            eaf.add_tier(own)
        eaf.add_annotation(own, round(span.start * 1000), round(span.end * 1000), edit(text))
    folder.mkdir(exist_ok=True)
    eaf.to_file(str(folder / f"{to}.eaf"))
    shutil.copyfile(SAMPLE_CORPUS / f"{name}.ogg", folder / f"{to}.ogg")
    shutil.copyfile(SAMPLE_CORPUS / "objects.csv", folder / "objects.csv")
