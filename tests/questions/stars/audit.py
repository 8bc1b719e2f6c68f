from dataclasses import dataclass


@dataclass(frozen=True)
class Blindness:
    longest: int

    def summary_lines(self):
        return [f"  The longest phrase has {self.longest} letters."]


def key_faults(key):
    if len({trial.sources for trial in key.trials}) == 1:
        yield "all phrases have one source"


def check_blindness(key, *_):
    return Blindness(max(len(trial.texts[0]) for trial in key.trials))
