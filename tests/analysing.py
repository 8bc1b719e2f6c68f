"""Takes scripted dialogs through the library's stages."""

import pandas as pd

from pipeline.corpus.settings import Settings
from pipeline.design.casting import Casting
from pipeline.design.keys import Protocol
from pipeline.discourse.analysis import analyse
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.evaluation.predictions import predicted
from pipeline.features.targets import TargetSet, find_targets
from pipeline.generation.own_words import own_materials
from pipeline.generation.wordstock import learn_words
from pipeline.systems.lineup import lineup_with
from pipeline.systems.situations import fitted
from tests.builders import make_dialog

SETTINGS = Settings()
VOCABULARY = Vocabulary(SETTINGS.lexicon)
LINEUP = lineup_with({})


def analysed(script, settings=SETTINGS, **scene):
    return analyse(make_dialog(script, **scene), settings, VOCABULARY)


def analysed_dialog(dialog):
    return analyse(dialog, SETTINGS, VOCABULARY)


def targets_of(dialog, settings=SETTINGS):
    vocabulary = Vocabulary(settings.lexicon)
    return list(
        find_targets(analyse(dialog, settings, vocabulary), dialog.name, settings, vocabulary)
    )


def targets(script, settings=SETTINGS, **scene):
    return targets_of(make_dialog(script, **scene), settings)


def last_features(script, settings=SETTINGS, **scene):
    return targets(script, settings, **scene)[-1].features


def cast(dialog, settings=SETTINGS, protocol="paper", seed=0, training=(), hides_targets=False):
    """Each target's item and material."""
    stock = learn_words(settings, training, [dialog])
    return Casting(settings, stock, Protocol(protocol), seed, hides_targets).items_in(dialog)


def items(dialog, *arguments, **options):
    return [item for item, _ in cast(dialog, *arguments, **options)]


def materials_of(dialogs, settings=SETTINGS):
    return {item.id: material for dialog in dialogs for item, material in cast(dialog, settings)}


def own_words_of(dialogs, settings=SETTINGS, training=()):
    return own_materials(corpus_of(dialogs, settings), learn_words(settings, training))


def corpus_of(dialogs, settings=SETTINGS):
    found = [target for dialog in dialogs for target in targets_of(dialog, settings)]
    return TargetSet(found, {dialog.name: dialog for dialog in dialogs}, settings.lexicon)


def predictions_of(entrants, training, tested, seed=0):
    """`training` and `tested` come from `corpus_of`."""
    parts = (predicted(each, fitted(each, training, seed), tested) for each in entrants)
    return pd.DataFrame([row for part in parts for row in part.to_dict("records")])
