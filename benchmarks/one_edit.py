"""ExtractFeatures on OneCommon: the whole command, cold and after one word has been edited."""

from pathlib import Path

from benchmarks.commands import import_corpus, luigi
from benchmarks.figures import Figure

EDITS = 3


def run(work: Path) -> list[Figure]:
    import_corpus("onecommon", work)
    command = ("ExtractFeatures", "--corpus", "corpus")
    cold = luigi(work, *command, expect="Built").seconds
    dialogs = sorted((work / "corpus").glob("*.anvil"))
    editable = (file for file in dialogs if b">the<" in file.read_bytes())
    times = []
    for _, file in zip(range(EDITS), editable, strict=False):
        file.write_bytes(file.read_bytes().replace(b">the<", b">a<"))
        times.append(luigi(work, *command, expect=f"{file.name} changed").seconds)
    label = f"parsing to features, after one edit among OneCommon's {len(dialogs):,} dialogs"
    return [Figure(label, min(times), "those stages cold", cold, 0.1)]
