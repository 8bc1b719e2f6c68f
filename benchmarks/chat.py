"""Asking a mock server that takes 100 ms: eight requests at once, against one."""

import time
from pathlib import Path

from benchmarks.commands import luigi, seconds_in_steps
from benchmarks.figures import Figure
from benchmarks.mock_chat import Response, completion, serving
from benchmarks.simulated import write_corpus

DELAY = 0.1


def run(work: Path) -> list[Figure]:
    def answer(_: object) -> Response:
        time.sleep(DELAY)
        return completion("the door")

    write_corpus(work / "corpus", dialogs=30, targets=60)
    seconds = {}
    with serving(answer) as mock:
        for at_once in (1, 8):
            settings = f'url = "{mock.url}"\nmodel = "m{at_once}"\nat_once = {at_once}\n'
            (work / "chat.toml").write_text(settings, encoding="utf-8")
            luigi(
                work, "Evaluate", "--corpus", "corpus", "--own-system", "chat.toml", expect="chrF"
            )
            seconds[at_once] = seconds_in_steps(work, "AskChatModel")
    label = f"{len(mock.requests) // 2} requests to a mock that takes 100 ms, eight at once"
    return [Figure(label, seconds[8], "one at a time", seconds[1], 0.166)]
