"""From predictions to the key, the silenced media, the judges' bundles and their results."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipeline.build.files import dump, files_below, load, load_or, safe_name
from pipeline.bundle.contents import SENT
from pipeline.collect.answers import answer_files
from pipeline.collect.database import hosted_fingerprint
from pipeline.collect.erasures import ERASURES
from pipeline.design.items import Selection, Stimulus, pictures_in
from pipeline.design.keys import Design, Key, Source, load_keys, save_key
from pipeline.design.options import DESIGN_FILE, changed_flags, design_text, write_design
from pipeline.design.question import part_of
from pipeline.design.silencing import Silencing, with_cuts
from pipeline.errors import legible
from pipeline.score.archived import ARCHIVED, CIRCUMSTANCES, Circumstances
from tasks.corpus import write_warnings
from tasks.items import BORROWING, OWN_WORDS, FindOwnWords, SelectItems, read_materials
from tasks.step import Priority, Step
from tasks.systems import AskListener, WritePredictions

# By whether the earlier key records its options.
_SAME_OPTIONS = {
    True: "The options are the same, so the corpus, a system or situref itself has changed.",
    False: "An earlier situref made that key: see CHANGELOG.md for what has changed since.",
}


class PlanSilence(Step):
    """Has the last word on the items. It sees all recordings, since two dialogs may share one."""

    title = "Checking the gaps against the recordings"
    layer = "design"
    uses = ("silence", "language")
    reads = ("chosen.json", "left-out.json")
    preloads = ("pipeline.design.hearing", "pipeline.media.copies")
    priority = Priority.FIRST

    def requires(self) -> list[Step]:
        return [self.step(SelectItems)]

    def choices(self) -> Mapping[str, object]:
        return {"--protocol": self.current.options.protocol}

    def files(self) -> Iterable[str]:
        out, work = self.current.store.out, self.step(SelectItems).work
        return [f"corpus/{path}" for path in load_or(out / work / "sounds.json", list[str], [])]

    def build(self, stage: Path) -> None:
        run, chosen = self.current, self.read("chosen.json", dict[str, Stimulus])
        stimuli, left_out = with_cuts(chosen, run.corpus, self.settings, run.options.protocol)
        left_out.update(self.read("left-out.json", dict[str, int]))
        items = tuple(item for stimulus in stimuli.values() for item in stimulus.items)
        self.keep(stage, "stimuli.json", stimuli)
        self.keep(stage, "cut.json", Selection(items, dict(sorted(left_out.items()))))
        self.keep(stage, "is-recorded.json", any(each.is_played for each in stimuli.values()))
        for name, stimulus in stimuli.items():
            if stimulus.is_played:
                self.keep(stage, f"gaps/{safe_name(name)}.gaps", Silencing.of(stimulus))


class SilenceDialog(Step):
    """One for each spoken test dialog; it writes nothing if none of its items is judged."""

    title = "Silencing recordings"
    preloads = ("pipeline.audit.export",)
    priority = Priority.SOUND
    layer = "audit"

    def requires(self) -> list[Step]:
        return [self.step(PlanSilence)]

    def files(self) -> Iterable[str]:
        gaps = self._gaps()
        recordings = [f"corpus/{path}" for path in gaps.recordings.playable] if gaps else []
        return [f"out/{self._gaps_file()}", *recordings]

    def build(self, stage: Path) -> None:
        if gaps := self._gaps():
            from pipeline.audit.export import export_sound

            export_sound(self.current.corpus, gaps, self.part, stage / self.work)

    def _gaps_file(self) -> str:
        return f"{self.step(PlanSilence).work}/gaps/{safe_name(self.part)}.gaps"

    def _gaps(self) -> Silencing | None:
        path = self.current.store.out / self._gaps_file()
        return load(path, Silencing) if path.exists() else None


class SilenceVideo(SilenceDialog):
    """Adds to that step's folder. Apart, the two are shared more evenly among workers."""

    title = "Writing videos"
    priority = Priority.VIDEO

    @property
    def work(self) -> str:
        return self.step(SilenceDialog, self.part).work

    def requires(self) -> list[Step]:
        return [self.step(SilenceDialog, self.part)]

    def files(self) -> Iterable[str]:
        made = self.current.store.record(self.requires()[0].name).outputs
        return [*super().files(), *(f"out/{path}" for path in made if "/media/" in path)]

    def build(self, stage: Path) -> None:
        if (gaps := self._gaps()) and gaps.recordings.video:
            from pipeline.audit.export import export_video

            folders = self.current.store.out / self.work, stage / self.work
            export_video(self.current.corpus, gaps, self.part, *folders)


class DesignTrials(Step):
    title = "Designing the trials"
    preloads = ("pandas",)
    layer = "questions"
    uses = ("simulated", "language", "study", "credit")
    reads = ("cut.json", "is-recorded.json", "predictions.json")

    def requires(self) -> list[Step]:
        return [self.step(PlanSilence), self.step(WritePredictions)]

    def choices(self) -> Mapping[str, object]:
        return self.current.options.design.flags()

    def files(self) -> Iterable[str]:
        return self.current.language_files

    def build(self, stage: Path) -> None:
        from pipeline.bundle.page import instructions_text
        from pipeline.bundle.translation import load_translation
        from pipeline.design.trials import SET_ASIDE, design_key, to_judge, wordings_of

        options, system = self.current.options, self.current.options.judged_system
        predictions = self.read_frame("predictions.json")
        selection = to_judge(self.read("cut.json", Selection), predictions, system)
        items = selection.items
        language = load_translation(self.current.corpus, self.settings.language, options.question)
        key = design_key(
            items,
            wordings_of(items, predictions, system),
            options.judges,
            options.seed,
            system,
            self.settings.simulated,
            options.protocol,
            options.question,
            language.texts.for_page(),
            self.settings.study.scales,
        )
        checks = {trial.item for trial in key.trials if Source.CHECK in trial.sources}
        selection = selection.without(checks, SET_ASIDE)
        design = Design(
            flags=options.design.flags(),
            items=len(selection.items),
            left_out=selection.left_out,
            own_words=bool(predictions["in_own_words"].any()),
            is_recorded=self.read("is-recorded.json", bool),
            instructions=instructions_text(key, self.settings, language),
        )
        self.keep(stage, "selection.json", selection)
        self.keep(stage, "key.json", replace(key, design=design))


class WriteBundles(Step):
    """The key is stored once the audit has passed, and before any bundle appears."""

    title = "Writing and auditing the bundles"
    layer = "questions"
    uses = tuple("name credit simulated times scene study language lexicon directors".split())
    reads = ("key.json", "stimuli.json", BORROWING, OWN_WORDS)

    def requires(self) -> list[Step]:
        words = [self.step(FindOwnWords), self.step(SelectItems)]
        return [*words, self.step(DesignTrials), self.step(PlanSilence), *self._silenced()]

    def choices(self) -> Mapping[str, object]:
        return {"--zip": self.current.options.zip}

    def context(self) -> object:
        return design_text(self.current.study, self.current.options.design)

    def files(self) -> Iterable[str]:
        records = (self.current.store.record(step.name) for step in self._silenced())
        media = [f"out/{path}" for record in records for path in record.outputs]
        return [*media, *self.current.language_files]

    def build(self, stage: Path) -> Iterable[str]:
        from pipeline.audit.export import export_study
        from pipeline.audit.study import Auditor
        from pipeline.collect.rescue import rescue_answers

        run, key = self.current, self.read("key.json", Key)
        stimuli = self.read("stimuli.json", dict[str, Stimulus])
        folders = {step.part: run.store.out / step.work for step in self._silenced()}
        media = {
            name: folders[name] for name in stimuli if name in folders and folders[name].is_dir()
        }
        warnings = export_study(
            key, stimuli, media, run.corpus, self.settings, stage, run.options.zip
        )
        self.keep(stage, "warnings.json", warnings)
        write_warnings(stage / "export-warnings.txt", warnings)
        self.keep(stage, "exported-key.json", key.id)
        materials = read_materials(self, BORROWING)
        rivals = (
            read_materials(self, OWN_WORDS) if key.design and key.design.own_words else materials
        )
        auditor: Auditor = part_of(key.question, "audit")
        blindness = auditor.check_blindness(key, stimuli, materials, rivals, self.settings.lexicon)
        dump(stage / "blindness.json", blindness, indent=2)
        self.keep(stage, "blindness-lines.json", blindness.summary_lines())
        self._store_key(key)
        if rescued := rescue_answers(run.store.out, run.study):
            kept_in = run.study / "answers" / "rescued"
            self.notify(f"Copied {len(rescued)} file(s) with answers from the export to {kept_in}")
        made = set(files_below(stage))
        for folder in SENT:
            run.store.clear_folder(folder, but=made)
        return {f"corpus/{path}" for path in pictures_in(stimuli.values())}

    def watch(self) -> Iterable[str]:
        """The stored key and design, and whatever anyone saves among the files for judges."""
        key = self.read("key.json", Key).id
        return [
            f"study/keys/{key}.csv",
            f"study/keys/{key}.json",
            f"study/{DESIGN_FILE}",
            *(f"out/{name}" for name in SENT),
        ]

    def _silenced(self) -> list[SilenceDialog]:
        is_spoken = self.current.settings.times == "real"
        dialogs = sorted(self.current.test_dialogs) if is_spoken else []
        return [self.step(kind, name) for name in dialogs for kind in (SilenceDialog, SilenceVideo)]

    def _store_key(self, key: Key) -> None:
        study, design = self.current.study, self.current.options.design
        stored = {earlier.id: earlier for earlier in load_keys(study)}
        last_export = self.current.store.out / self.work / "exported-key.json"
        previous = stored.get(load_or(last_export, str, next(reversed(stored), "")))
        if previous and previous.id != key.id:
            before = previous.design.flags if previous.design else {"--protocol": previous.protocol}
            changed = "; ".join(changed_flags(before, design.flags()))
            lines = (
                f"NEW KEY: the trials have changed, from key {previous.id} to key {key.id}.",
                f"Changed options: {changed}." if changed else _SAME_OPTIONS[bool(previous.design)],
                "Bundles already sent are out of date. Their answers are scored apart.",
            )
            self.notify("\n".join(["", "*" * 80, *lines, "*" * 80]))
        save_key(study, key)
        write_design(study, design)


class ScoreAnswers(Step):
    title = "Scoring the judges' answers"
    preloads = ("pandas", "scipy.special")
    layer = "questions"
    reads = ("exported-key.json", "listened.json")

    def requires(self) -> list[Step]:
        return [] if self.current.archived else [self.step(WriteBundles), self.step(AskListener)]

    def choices(self) -> Mapping[str, object]:
        return {
            "--exclude-judges": self.current.options.exclude_judges,
            "the hosted answers": hosted_fingerprint(self.current.study),
        }

    def context(self) -> object:
        """A broken link has no content to go by, and a group's pattern may meet a new dialog."""
        return [*map(legible, self.files())], self._groups()

    def files(self) -> Iterable[str]:
        study = self.current.study
        answers = [path.relative_to(study).as_posix() for path in answer_files(study)]
        keys = [f"keys/{name}" for name in files_below(study / "keys")]
        return [f"study/{path}" for path in (*keys, *answers, ERASURES, ARCHIVED)]

    def build(self, stage: Path) -> None:
        from pipeline.formats.tables import write_frame, write_table
        from pipeline.score.judgments import score_study
        from pipeline.score.privacy import PRIVATE, PRIVATE_COLUMNS, private_rows
        from pipeline.score.results import summary_lines

        given = replace(self._circumstances(), excluded=self.current.options.exclude_judges)
        scored = score_study(self.current.study, given)
        self.keep(stage, CIRCUMSTANCES, given)
        if judgments := scored.judgments:
            dump(stage / "judgments.json", judgments.stored(), indent=2)
            self.keep(stage, "judgment-lines.json", summary_lines(judgments))
            write_frame(stage / "answers.csv", scored.answers)
            rows = private_rows(scored.tallies, judgments.problems)
            write_table(stage / PRIVATE, PRIVATE_COLUMNS, rows)

    def _groups(self) -> dict[str, str]:
        return {name: group for name, group in self.current.groups.items() if name != group}

    def _circumstances(self) -> Circumstances:
        if archived := self.current.archived:
            return archived.circumstances
        listened: dict[str, dict[str, float]] = defaultdict(dict)
        for row in self.read_joined("listened.json", list[dict[str, Any]]):
            listened[row["item"]][row["text"]] = row["found"]
        return Circumstances(self.read("exported-key.json", str), (), self._groups(), listened)
