"""Two guessers that never read the dialog, played against the pairs of an export."""

from collections.abc import Callable, Collection, Iterator, Mapping

from pipeline.corpus.lexicon import Lexicon
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.generation.realization import Material, realize, template_words
from pipeline.seeding import seeded
from pipeline.study.blinding import Blank, blanked_transcript
from pipeline.study.blindness import Blindness, Guessers, Guesses
from pipeline.study.items import Item, Stimulus
from pipeline.study.keys import Key, Source

# An item, the speaker's text and another.
_Pair = tuple[str, str, str]


def check_blindness(
    key: Key, stimuli: Mapping[str, Stimulus], materials: Mapping[str, Material], lexicon: Lexicon
) -> Blindness:
    """A pair counts once, however many judges see it."""
    letters = dict(pair for each in stimuli.values() for pair in _letters_in_gaps(each))
    items = {item.id: item for each in stimuli.values() for item in each.items}

    def by_length(item: str, text: str) -> float:
        return -abs(len(text) + 1 - letters[item])

    def by_words(item: str, text: str) -> float:
        own = items[item]
        rows = stimuli[own.dialog].dialog.scene.rows_of(own.referent)
        names = " ".join(row.name for row in rows).lower().replace("_", " ").split()
        fixed = {*template_words(materials[item], lexicon), *names, own.verb, own.preposition}
        return sum(word not in fixed for word in text.lower().split())

    def played(pairs: Collection[_Pair]) -> tuple[Guesses, Guesses]:
        return _guesses(pairs, by_length), _guesses(pairs, by_words)

    sent = {
        (trial.item, texts[0], texts[1])
        for trial in key.trials
        for source, texts in (
            (trial.source_1, (trial.text_1, trial.text_2)),
            (trial.source_2, (trial.text_2, trial.text_1)),
        )
        if source == Source.HUMAN
    }
    control = list(_control_pairs(key, items, materials, Vocabulary(lexicon)))
    return Blindness(*played(sent), Guessers(*played(control)), key.protocol, key.simulated)


def _control_pairs(
    key: Key, items: Mapping[str, Item], materials: Mapping[str, Material], vocabulary: Vocabulary
) -> Iterator[_Pair]:
    """The speakers' frames, shuffled among the items; but none where it cannot be said."""
    spoken = {item: said.frame for item in items if (said := materials[item].spoken) and said.frame}
    random = seeded("control", key.id)
    shuffled = sorted(spoken.values(), key=lambda _: random.random())
    for (item, own), frame in zip(spoken.items(), shuffled, strict=True):
        human, other = (realize(each, materials[item], vocabulary) for each in (own, frame))
        if human and other:
            yield item, items[item].option(human), items[item].option(other)


def _letters_in_gaps(stimulus: Stimulus) -> Iterator[tuple[str, float]]:
    """How many each blank could hold, at the pace of the words that the bundle shows."""
    words = [word for turn in blanked_transcript(stimulus).turns for word in turn.words]
    shown = [word for word in words if not isinstance(word, Blank)]
    pace = sum(len(word.text) + 1 for word in shown) / (sum(w.span.duration for w in shown) or 1)
    return ((w.item, round(w.span.duration, 3) * pace) for w in words if isinstance(w, Blank))


def _guesses(pairs: Collection[_Pair], score: Callable[[str, str], float]) -> Guesses:
    leads = [score(item, human) - score(item, other) for item, human, other in pairs]
    return Guesses(sum(lead != 0 for lead in leads), sum(lead > 0 for lead in leads))
