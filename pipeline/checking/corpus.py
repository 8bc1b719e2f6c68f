"""Checks a whole corpus folder, and keeps the list of its problems readable."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from pipeline.alignment.aligner import RecordingAligner
from pipeline.checking.dialogs import load_checked
from pipeline.checking.language import Wording, WordingCounter, check_language
from pipeline.corpus.names import first_few, fold, hint, listed, nearest
from pipeline.corpus.settings import SETTINGS_FILE, Settings
from pipeline.corpus.splits import choose_test_dialogs
from pipeline.discourse.parser import find_parser
from pipeline.errors import Problem, Severity, SiturefError, warning
from pipeline.loading.discovery import VIDEO_ENDINGS, Listing, videos_in
from pipeline.loading.reader import CorpusReader, Loaded

_MOST_HINTS = 50
_SHOWN = {Severity.WARNING: 5, Severity.ERROR: 50}


@dataclass(frozen=True)
class CheckResult:
    """`found` says in a line what was read."""

    found: str
    problems: tuple[Problem, ...]

    def count(self, severity: Severity) -> int:
        return sum(problem.severity is severity for problem in self.problems)


@dataclass(frozen=True)
class Inventory:
    """What the checks of the whole corpus need to know of some of its dialogs."""

    counts: dict[str, int]
    speakers: list[str]
    categories: list[str]
    videos: list[str]
    played: list[str]
    # The dialogs that each shared table names.
    named: dict[str, list[str]]
    problems: list[Problem]
    wording: Wording

    def summary(self, dialogs: int) -> str:
        counts = Counter(self.counts)
        return (
            f"Read {counts['dialogs']:,} of {dialogs:,} dialog(s), with "
            f"{counts['words']:,} words and {counts['mentions']:,} mentions. "
            f"{_unaccepted(counts)}Speakers: {listed(self.speakers, 6)}."
        )


def corpus_reader(
    folder: Path, settings: Settings, memory: Path | None = None, is_hasty: bool = False
) -> CorpusReader:
    """One that aligns utterances with their recordings, and keeps the results in `memory`."""
    return CorpusReader(folder, settings, RecordingAligner(folder, settings, memory), is_hasty)


def check_folder(folder: Path, settings: Settings, listing: Listing, is_hasty: bool) -> CheckResult:
    reader = corpus_reader(folder, settings, is_hasty=is_hasty)
    whole = take_inventory(
        reader, (load_checked(reader, files) for files in listing.dialogs.values())
    )
    problems = check_whole(folder, settings, listing, [whole])
    try:
        choose_test_dialogs(listing.dialogs, settings.groups, settings.test_dialogs)
        if settings.parser:
            find_parser(folder, settings)
    except SiturefError as error:
        problems += error.problems
    return CheckResult(whole.summary(len(listing.dialogs)), tuple(problems))


def _unaccepted(counts: Counter[str]) -> str:
    count = counts["unaccepted"]
    return f"Nobody has accepted {count:,} proposed mention(s), which are ignored. " * bool(count)


def take_inventory(reader: CorpusReader, dialogs: Iterable[Loaded]) -> Inventory:
    counts: Counter[str] = Counter()
    speakers: set[str] = set()
    categories: set[str] = set()
    consulted: set[str] = set()
    played: list[str] = []
    problems: list[Problem] = []
    counter = WordingCounter(reader.settings)
    for loaded in dialogs:
        problems += loaded.problems
        played += loaded.recordings.playable
        consulted.update(loaded.consulted)
        if dialog := loaded.dialog:
            directors = reader.settings.directors or dialog.words
            speakers.update(dialog.words)
            categories.update(thing.category for thing in dialog.scene.objects)
            counter.add(dialog)
            counts["dialogs"] += 1
            counts["words"] += sum(map(len, dialog.words.values()))
            counts["mentions"] += len(dialog.mentions)
            counts["unaccepted"] += dialog.unaccepted
            counts["directed"] += sum(
                m.is_directing and m.speaker in directors for m in dialog.mentions
            )
    named = {file: list(names) for file, names in reader.scenes.dialogs_named().items()}
    videos = sorted(name for name in consulted if name.lower().endswith(VIDEO_ENDINGS))
    return Inventory(
        dict(counts),
        sorted(speakers),
        sorted(categories),
        videos,
        played,
        named,
        problems,
        counter.wording,
    )


def check_whole(
    folder: Path, settings: Settings, listing: Listing, inventories: Sequence[Inventory]
) -> list[Problem]:
    """Each dialog's problems, and those that only show across dialogs."""
    names = listing.dialogs
    grouped = [name for members in settings.groups.values() for name in members]
    played = Counter(sorted(file for each in inventories for file in each.played))
    categories = {category for each in inventories for category in each.categories}
    # First, since these touch every figure.
    problems = [*check_language((each.wording for each in inventories), categories, settings)]
    # An annotation may name a recording that no dialog is named after.
    problems += (problem for problem in listing.problems if problem.file not in played)
    problems += check_named(grouped, names, SETTINGS_FILE, "[groups]")
    problems += check_named(settings.offsets.dialogs, names, SETTINGS_FILE, "[offsets.dialogs]")
    problems += sorted((p for each in inventories for p in each.problems), key=attrgetter("file"))
    problems += _shared_recordings(played)
    tables = {file: named for each in inventories for file, named in each.named.items()}
    by_fold = {fold(name): name for name in names} if tables else {}
    for file, named in sorted(tables.items()):
        spelt = (by_fold.get(fold(name), name) for name in named)
        problems += check_named(spelt, names, file, "column dialog")
    counts = sum((Counter(each.counts) for each in inventories), Counter[str]())
    # What a broken dialog would have held is unknown.
    if counts["dialogs"] == len(names):
        speakers = {speaker for each in inventories for speaker in each.speakers}
        problems += check_directors(speakers, settings) or _check_targets(counts, folder)
        problems += _check_nouns(set(map(fold, categories)), settings)
        if settings.times == "real":
            used = {path for files in names.values() for path in files.paths}
            problems += _stray_videos(folder, used.union(*(each.videos for each in inventories)))
    return list(dict.fromkeys(problems))


def _check_targets(counts: Counter[str], folder: Path) -> list[Problem]:
    if counts["directed"]:
        return []
    cause = "no director has a mention" if counts["mentions"] else "no dialog has a mention"
    remedy = (
        f"{_unaccepted(counts)}Mark some with `situref annotate`, or check "
        "`directors` and `mentions` under [tracks] in corpus.toml."
    )
    return [Problem(folder.resolve().name, f"{cause}, so there is nothing to predict", remedy)]


def _check_nouns(categories: set[str], settings: Settings) -> Iterator[Problem]:
    for name in ("nouns", "forms") if categories else ():
        for category in getattr(settings.lexicon, name):
            if fold(category) not in categories:
                cause = f"no object has the category {category!r}"
                cause += hint(category, sorted(categories))
                remedy = "Use the categories of the objects table."
                yield warning(SETTINGS_FILE, cause, remedy, f"[lexicon.{name}]")


def _shared_recordings(played: Counter[str]) -> Iterator[Problem]:
    for file, dialogs in played.items():
        if dialogs > 1:
            cause = f"{dialogs} dialogs share it, so judges of each can hear the others"
            remedy = "Check that this is meant. The judged phrases of all of them are silenced."
            yield warning(file, cause, remedy)


def _stray_videos(folder: Path, used: set[str]) -> Iterator[Problem]:
    for name in videos_in(folder):
        if name not in used:
            cause = "no dialog has this video's name, and no annotation names it"
            yield warning(name, cause, "Name it after its dialog.")


def check_directors(speakers: AbstractSet[str], settings: Settings) -> list[Problem]:
    """`speakers` is everyone who speaks in any dialog."""
    known = sorted(speakers)
    return [
        Problem(
            SETTINGS_FILE,
            f"the director {director!r} speaks in no dialog{hint(director, known)}",
            f"Choose among {listed(known)}.",
            "directors",
        )
        for director in settings.directors
        if director not in speakers
    ]


def check_named(
    names: Iterable[str], dialogs: Collection[str], file: str, where: str
) -> Iterator[Problem]:
    """A dialog may have been removed, but a misspelt one goes without what was meant for it."""
    named = dict.fromkeys(names)
    unnamed = [dialog for dialog in dialogs if dialog not in named]
    for at, name in enumerate(name for name in named if name not in dialogs):
        meant = nearest(name, unnamed, 0.75) if at < _MOST_HINTS else None
        cause = f"there is no dialog {name!r}" + (f" (did you mean {meant!r}?)" if meant else "")
        severity = Severity.ERROR if meant else Severity.WARNING
        yield Problem(file, cause, "Correct the name, or remove it.", where, severity)


def summarise(problems: Iterable[Problem]) -> list[Problem]:
    """Each problem once, the errors last. Of many with one remedy, the later ones are counted."""
    alike = defaultdict(list)
    for problem in dict.fromkeys(problems):
        alike[problem.severity, problem.remedy].append(problem)
    shown = []
    for (severity, _), group in alike.items():
        # A line that counts one problem might as well show it.
        most = _SHOWN[severity] if len(group) > _SHOWN[severity] + 1 else len(group)
        shown += group[:most]
        if rest := group[most:]:
            files = first_few(list(dict.fromkeys(problem.file for problem in rest)), 5)
            cause = f"{len(rest)} more like the last"
            shown.append(Problem(files, cause, "`situref check --all` lists them.", "", severity))
    return sorted(shown, key=lambda problem: problem.severity is Severity.ERROR)
