"""How a judge could tell the sources: by their sides, or by guessing without the dialog."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from pipeline.audit.study import is_regular
from pipeline.corpus.lexicon import Lexicon
from pipeline.design.blinding import Blank, Transcript, blanked_transcript
from pipeline.design.items import Item, Stimulus
from pipeline.design.keys import Key, Source
from pipeline.discourse.vocabulary import Vocabulary
from pipeline.generation.realization import PhraseMaterial, realize, template_words
from pipeline.proportions import wilson

# An item, the speaker's text and another; and how much each such pair counts.
_Pairs = Mapping[tuple[str, str, str], float]
FORMAT = 1
GUESSERS = {
    "gap_length": "the gap's length",
    "own_words": "unusual words",
    "option_length": "the longer option",
    "echo": "the words after the gap",
}
# The shares that count as chance, and the fewest pairs that can show a share to be one of them.
_CHANCE, _ENOUGH = (0.4, 0.6), 50
_Z = 1.96


class Verdict(StrEnum):
    CHANCE = "near chance"
    UNKNOWN = "too few pairs to tell"
    TELLS = "tells the speaker"


@dataclass(frozen=True)
class Guesses:
    """Of the pairs on which a guesser chose, it `found` the speaker's option in so many.

    In a control, both are means over all the ways to shuffle.
    """

    decided: float
    found: float

    @property
    def share(self) -> float | None:
        return self.found / self.decided if self.decided else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        if self.share is None:
            return 0.0, 1.0
        centre, reach = wilson(self.share, self.decided, _Z)
        return centre - reach, centre + reach

    @property
    def verdict(self) -> Verdict:
        """A guesser that is reliably wrong tells as much as one that is right."""
        low, high = self.interval
        if self.decided < _ENOUGH:
            return Verdict.UNKNOWN if low <= 0.5 <= high else Verdict.TELLS
        return Verdict.CHANCE if _CHANCE[0] <= (self.share or 0) <= _CHANCE[1] else Verdict.TELLS

    def __str__(self) -> str:
        pairs = "1 pair" if round(self.decided) <= 1 else f"{self.decided:,.0f} pairs"
        return "no pair" if self.share is None else f"{self.share:.0%} of {pairs}"


@dataclass(frozen=True)
class Guessers:
    gap_length: Guesses
    own_words: Guesses
    option_length: Guesses
    echo: Guesses


@dataclass(frozen=True)
class Check(Guessers):
    """In the `control`, the other options say the speakers' frames, shuffled among the items."""

    control: Guessers


@dataclass(frozen=True)
class Blindness(Check):
    """blindness.json: how often the speaker's option can be found without reading the dialog.

    Its own figures are sums over the rival `sources`. Those can cancel out, so each verdict goes
    by one source.
    """

    sources: Mapping[str, Check]
    protocol: str
    simulated: bool
    format: int

    def rows(self) -> Iterator[tuple[str, str, Guesses, Guesses]]:
        """A source, what a guesser goes by, and its result on the real pairs and in the control."""
        for source, check in self.sources.items():
            for name, title in GUESSERS.items():
                yield source, title, getattr(check, name), getattr(check.control, name)

    @property
    def is_telling(self) -> bool:
        """Whether the design itself, and not a source's habits, gives the speaker away."""
        return any(control.verdict is Verdict.TELLS for *_, control in self.rows())

    def findings(self) -> Iterator[str]:
        """In sentences: the verdict on the design, and then each cue."""
        verdicts = [control.verdict for *_, control in self.rows()]
        if self.is_telling:
            remedy = " The strict protocol removes such cues." * (self.protocol == "paper")
            yield f"This design gives the speaker away, also with shuffled frames.{remedy}"
        else:
            unknown = verdicts.count(Verdict.UNKNOWN)
            yield (
                f"{len(verdicts) - unknown} of {len(verdicts)} controls are near chance"
                + (f", and {unknown} have too few pairs to tell." if unknown else ".")
            )
        in_control = [
            (s, by, each) for s, by, _, each in self.rows() if each.verdict is Verdict.TELLS
        ]
        in_pairs = [
            (s, by, each) for s, by, each, _ in self.rows() if each.verdict is Verdict.TELLS
        ]
        for where, cues in (
            ("In the control", in_control),
            ("In the real pairs, which also carry each source's habits", in_pairs),
        ):
            if cues:
                found = "; ".join(f"against {s} by {by} in {each}" for s, by, each in cues)
                yield f"{where}, the speaker's option is picked {found}."

    def summary_lines(self) -> list[str]:
        first, *cues = self.findings()
        return [f"  Blindness ({self.protocol} protocol): {first}", *(f"    {cue}" for cue in cues)]


def key_faults(key: Key) -> Iterator[str]:
    sides: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for trial in key.trials:
        first, second = sorted(trial.sources)
        sides[trial.judge, first, second].append(trial.sources[0] == first)
    for (judge, first, second), order in sides.items():
        if abs(2 * sum(order) - len(order)) > 1 or is_regular(order):
            yield f"{judge} could tell {first} from {second} by their sides"


def check_blindness(
    key: Key,
    stimuli: Mapping[str, Stimulus],
    materials: Mapping[str, PhraseMaterial],
    rivals: Mapping[str, PhraseMaterial],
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
    materials: Mapping[str, PhraseMaterial],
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
        return transcripts[items[item].dialog].echoes_after(item, vocabulary)

    return {
        "gap_length": lambda item, text: -abs(len(text) + 1 - letters[item]),
        "own_words": lambda item, text: sum(w not in fixed(item) for w in text.lower().split()),
        "option_length": lambda _, text: len(text),
        "echo": lambda item, text: len(following(item).intersection(text.lower().split())),
    }


def _control(
    real: _Pairs,
    items: Mapping[str, Item],
    materials: Mapping[str, PhraseMaterial],
    rivals: Mapping[str, PhraseMaterial],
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
