"""How a judge could tell the sources: by their sides, or by guessing without the dialog."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise

from pipeline.audit.study import ENOUGH
from pipeline.corpus.lexicon import Lexicon
from pipeline.design.blinding import Blank, Transcript, blanked_transcript
from pipeline.design.items import Item, Stimulus
from pipeline.design.keys import Key, Source
from pipeline.discourse.vocabulary import DETERMINERS, Vocabulary
from pipeline.generation.realization import Material, realize, template_words
from pipeline.questions.prefer.blindness import (
    FORMAT,
    GUESSERS,
    Blindness,
    Check,
    Guessers,
    Guesses,
)

# An item, the speaker's text and another; and how much each such pair counts.
_Pairs = Mapping[tuple[str, str, str], float]


def key_faults(key: Key) -> Iterator[str]:
    sides: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for trial in key.trials:
        first, second = sorted(trial.sources)
        sides[trial.judge, first, second].append(trial.sources[0] == first)
    for (judge, first, second), order in sides.items():
        if abs(2 * sum(order) - len(order)) > 1 or _is_regular(order):
            yield f"{judge} could tell {first} from {second} by their sides"


def _is_regular(order: Sequence[bool]) -> bool:
    """Sides that repeat in a short cycle, or that change only once or twice."""
    if len(order) < ENOUGH:
        return False
    changes = sum(before != after for before, after in pairwise(order))
    return changes <= 2 or any(order[period:] == order[:-period] for period in range(2, 9))


def check_blindness(
    key: Key,
    stimuli: Mapping[str, Stimulus],
    materials: Mapping[str, Material],
    rivals: Mapping[str, Material],
    lexicon: Lexicon,
) -> Blindness:
    """A pair counts once, however many judges see it."""
    items = {item.id: item for each in stimuli.values() for item in each.items}
    vocabulary = Vocabulary(lexicon)
    scores = _scores(stimuli, items, materials, vocabulary)
    real: dict[str, dict[tuple[str, str, str], float]] = defaultdict(dict)
    for trial in key.trials:
        texts = dict(zip(trial.sources, trial.texts, strict=True))
        if (human := texts.pop(Source.HUMAN, None)) and human not in texts.values():
            ((source, other),) = texts.items()
            real[source][trial.item, human, other] = 1

    def played(parts: Collection[_Pairs]) -> dict[str, Guesses]:
        return {name: _guesses(parts, scores[name]) for name in GUESSERS}

    controls = {
        source: _control(pairs, items, materials, rivals, vocabulary)
        for source, pairs in real.items()
    }
    sources = {
        source: Check(**played([real[source]]), control=Guessers(**played([controls[source]])))
        for source in (*key.systems, Source.RANDOM)
        if source in real
    }
    return Blindness(
        **played(real.values()),
        control=Guessers(**played(controls.values())),
        sources=sources,
        protocol=key.protocol,
        simulated=key.simulated,
        format=FORMAT,
    )


def _scores(
    stimuli: Mapping[str, Stimulus],
    items: Mapping[str, Item],
    materials: Mapping[str, Material],
    vocabulary: Vocabulary,
) -> dict[str, Callable[[str, str], float]]:
    """By guesser: what it gives an item's text. It picks the text that gets more."""
    transcripts = {name: blanked_transcript(each) for name, each in stimuli.items()}
    letters = dict(pair for each in transcripts.values() for pair in _letters_in_gaps(each))

    @cache
    def fixed(item: str) -> set[str]:
        own = items[item]
        rows = stimuli[own.dialog].dialog.scene.rows_of(own.referent)
        names = " ".join(row.name for row in rows).lower().replace("_", " ").split()
        return {*template_words(materials[item], vocabulary.lexicon), *names, own.preposition}

    @cache
    def following(item: str) -> set[str]:
        words = transcripts[items[item].dialog].words_after(item)
        said = (part for word in words if not isinstance(word, Blank) for part in word.text.split())
        # Nearly any sentence has an article, so one is no echo.
        return {t.host for t in map(vocabulary.token, said) if t.kind not in DETERMINERS}

    return {
        "gap_length": lambda item, text: -abs(len(text) + 1 - letters[item]),
        "own_words": lambda item, text: sum(w not in fixed(item) for w in text.lower().split()),
        "option_length": lambda _, text: len(text),
        "echo": lambda item, text: len(following(item).intersection(text.lower().split())),
    }


def _control(
    real: _Pairs,
    items: Mapping[str, Item],
    materials: Mapping[str, Material],
    rivals: Mapping[str, Material],
    vocabulary: Vocabulary,
) -> _Pairs:
    """The mean of all shuffles: each item meets each of the speakers' frames, by its share.

    As for any source, a frame that cannot be said is passed over.
    """
    humans = {item: human for item, human, _ in real}
    frames = Counter(said.frame for item in humans if (said := materials[item].spoken))
    pairs: dict[tuple[str, str, str], float] = defaultdict(float)
    for item, human in humans.items():
        texts = {frame: frame and realize(frame, rivals[item], vocabulary) for frame in frames}
        sayable = sum(frames[frame] for frame, text in texts.items() if text)
        for frame, text in texts.items():
            if text:
                pairs[item, human, items[item].option(text)] += frames[frame] / sayable
    return pairs


def _letters_in_gaps(transcript: Transcript) -> Iterator[tuple[str, float]]:
    """How many each blank could hold, at the pace of the words that the bundle shows."""
    words = [word for turn in transcript.turns for word in turn.words]
    shown = [word for word in words if not isinstance(word, Blank)]
    pace = sum(len(word.text) + 1 for word in shown) / (sum(w.span.duration for w in shown) or 1)
    return ((w.item, round(w.span.duration, 3) * pace) for w in words if isinstance(w, Blank))


def _guesses(parts: Collection[_Pairs], score: Callable[[str, str], float]) -> Guesses:
    leads = [
        (score(item, human) - score(item, other), weight)
        for pairs in parts
        for (item, human, other), weight in pairs.items()
    ]
    decided = sum(weight for lead, weight in leads if lead)
    return Guesses(round(decided, 2), round(sum(weight for lead, weight in leads if lead > 0), 2))
