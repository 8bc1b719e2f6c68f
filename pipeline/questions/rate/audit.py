"""Whether what a judge sees beside a phrase shows it to be the speaker's."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from pipeline.audit.study import turn_faults
from pipeline.corpus.lexicon import Lexicon
from pipeline.design.blinding import blanked_transcript
from pipeline.design.items import Stimulus
from pipeline.design.keys import Key
from pipeline.design.loads import all_sources
from pipeline.discourse.vocabulary import Vocabulary

FORMAT = 1
key_faults = turn_faults


@dataclass(frozen=True)
class SourceCues:
    """Of one source's phrases: their mean `words`, and the share with an `echo` after the gap."""

    phrases: int
    words: float
    echo: float


@dataclass(frozen=True)
class Blindness:
    """blindness.json."""

    sources: Mapping[str, SourceCues]
    protocol: str
    simulated: bool
    format: int

    def finding(self) -> str:
        shares = ", ".join(f"{source} {cues.echo:.0%}" for source, cues in self.sources.items())
        return f"The share of phrases that the words shown after the gap repeat in part: {shares}."

    def summary_lines(self) -> list[str]:
        return [f"  Blindness ({self.protocol} protocol): {self.finding()}"]


def check_blindness(
    key: Key, stimuli: Mapping[str, Stimulus], _: object, __: object, lexicon: Lexicon
) -> Blindness:
    """A phrase counts once, however many judges see it."""
    vocabulary = Vocabulary(lexicon)
    transcripts = {name: blanked_transcript(each) for name, each in stimuli.items()}
    found: dict[str, dict[str, tuple[int, bool]]] = defaultdict(dict)
    for trial in key.trials:
        words = trial.texts[0].lower().split()
        echoes = transcripts[trial.dialog].echoes_after(trial.item, vocabulary)
        found[trial.sources[0]][trial.item] = len(words), not echoes.isdisjoint(words)
    sources = {
        source: SourceCues(len(own), *(round(fmean(c), 6) for c in zip(*own.values(), strict=True)))
        for source in all_sources(key.systems)
        if (own := found[source])
    }
    return Blindness(sources, key.protocol, key.simulated, FORMAT)
