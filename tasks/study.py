"""From predictions to the key, the silenced media, the judges' bundles and their results."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pipeline.build.files import dump, files_below, load, load_or
from pipeline.errors import Problem, legible
from pipeline.scoring.answers import answer_files
from pipeline.scoring.database import hosted_fingerprint
from pipeline.study.files import SENT, safe_name
from pipeline.study.items import Selection, Stimulus, pictures_in
from pipeline.study.keys import Key, load_keys, save_key
from pipeline.study.silencing import Silencing, with_cuts
from tasks.corpus import write_warnings
from tasks.items import SelectItems, read_materials
from tasks.step import Priority, Step
from tasks.systems import WritePredictions


class PlanSilence(Step):
    """Sees all recordings together, since two dialogs may have the same."""

    title = "Planning the silences"
    layer = "study"
    uses = ("silence",)
    reads = ("chosen.json",)
    preloads = ("pipeline.media.twins",)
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
        stimuli, warnings = with_cuts(
            chosen, run.corpus, self.settings.silence, run.options.protocol
        )
        self.keep(stage, "stimuli.json", stimuli)
        self.keep(stage, "warnings.json", warnings)
        for name, stimulus in stimuli.items():
            if stimulus.is_played:
                self.keep(stage, f"gaps/{safe_name(name)}.gaps", Silencing.of(stimulus))


class SilenceDialog(Step):
    """One for each spoken test dialog; it writes nothing if none of its items is judged."""

    title = "Silencing recordings"
    preloads = ("pipeline.study.export",)
    priority = Priority.SOUND
    layer = "study"

    def requires(self) -> list[Step]:
        return [self.step(PlanSilence)]

    def files(self) -> Iterable[str]:
        gaps = self._gaps()
        recordings = [f"corpus/{path}" for path in gaps.recordings.playable] if gaps else []
        return [f"out/{self._gaps_file()}", *recordings]

    def build(self, stage: Path) -> None:
        if gaps := self._gaps():
            from pipeline.study.export import export_sound

            corpus, folder = self.current.corpus, stage / self.work
            warnings = export_sound(corpus, gaps, self.part, folder)
            self.keep(stage, "warnings.json", warnings)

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
            from pipeline.study.export import export_video

            folders = self.current.store.out / self.work, stage / self.work
            export_video(self.current.corpus, gaps, self.part, *folders)


class DesignTrials(Step):
    title = "Designing the trials"
    preloads = ("pandas",)
    layer = "study"
    uses = ("simulated",)
    reads = ("selection.json", "predictions.json")

    def requires(self) -> list[Step]:
        return [self.step(SelectItems), self.step(WritePredictions)]

    def choices(self) -> Mapping[str, object]:
        options = self.current.options
        judging = {"--judges": options.judges, "--judged-system": options.judged_system}
        return {"--seed": options.seed, "--protocol": options.protocol, **judging}

    def build(self, stage: Path) -> None:
        from pipeline.study.design import design_key, items_to_judge, wordings_of

        options, system = self.current.options, self.current.options.judged_system
        items = items_to_judge(self.read("selection.json", Selection))
        wordings = wordings_of(items, self.read_frame("predictions.json"), system)
        key = design_key(
            items,
            wordings,
            options.judges,
            options.seed,
            system,
            self.settings.simulated,
            options.protocol,
        )
        self.keep(stage, "key.json", key)


class WriteBundles(Step):
    """The key is stored once the audit has passed, and before any bundle appears."""

    title = "Writing and auditing the bundles"
    layer = "scoring"
    uses = tuple("name credit simulated times scene study language lexicon directors".split())
    reads = ("key.json", "stimuli.json", "materials.json", "warnings.json")

    def requires(self) -> list[Step]:
        return [*map(self.step, (DesignTrials, SelectItems, PlanSilence)), *self._silenced()]

    def choices(self) -> Mapping[str, object]:
        return {"--zip": self.current.options.zip}

    def files(self) -> Iterable[str]:
        records = (self.current.store.record(step.name) for step in self._silenced())
        media = [f"out/{path}" for record in records for path in record.outputs]
        return [*media, *self.current.language_files]

    def build(self, stage: Path) -> Iterable[str]:
        from pipeline.scoring.rescue import rescue_answers
        from pipeline.study.export import export_study
        from pipeline.study.guessers import check_blindness

        run, key = self.current, self.read("key.json", Key)
        stimuli = self.read("stimuli.json", dict[str, Stimulus])
        folders = {step.part: run.store.out / step.work for step in self._silenced()}
        media = {
            name: folders[name] for name in stimuli if name in folders and folders[name].is_dir()
        }
        warnings = self.read_joined("warnings.json", list[Problem])
        warnings += export_study(
            key, stimuli, media, run.corpus, self.settings, stage, run.options.zip
        )
        self.keep(stage, "warnings.json", warnings)
        write_warnings(stage / "export-warnings.txt", warnings)
        self.keep(stage, "exported-key.json", key.id)
        blindness = check_blindness(key, stimuli, read_materials(self), self.settings.lexicon)
        dump(stage / "blindness.json", blindness, indent=2)
        self._store_key(key)
        if rescued := rescue_answers(run.store.out, run.study):
            kept_in = run.study / "answers" / "rescued"
            self.notify(f"Copied {len(rescued)} file(s) with answers from the export to {kept_in}")
        made = set(files_below(stage))
        for folder in SENT:
            run.store.clear_folder(folder, but=made)
        return {f"corpus/{path}" for path in pictures_in(stimuli.values())}

    def watch(self) -> Iterable[str]:
        """The stored key, and whatever anyone saves among the files for judges."""
        key = self.read("key.json", Key).id
        return [
            f"study/keys/{key}.csv",
            f"study/keys/{key}.json",
            *(f"out/{name}" for name in SENT),
        ]

    def _silenced(self) -> list[SilenceDialog]:
        is_spoken = self.current.settings.times == "real"
        dialogs = sorted(self.current.test_dialogs) if is_spoken else []
        return [self.step(kind, name) for name in dialogs for kind in (SilenceDialog, SilenceVideo)]

    def _store_key(self, key: Key) -> None:
        stored = [earlier.id for earlier in load_keys(self.current.study)]
        last_export = self.current.store.out / self.work / "exported-key.json"
        previous = load_or(last_export, str, stored[-1] if stored else key.id)
        if previous != key.id and previous in stored:
            lines = (
                f"NEW KEY: the trials have changed, from key {previous} to key {key.id}.",
                "Bundles already sent are out of date. Their answers are scored apart.",
            )
            self.notify("\n".join(["", "*" * 80, *lines, "*" * 80]))
        save_key(self.current.study, key)


class ScoreAnswers(Step):
    title = "Scoring the judges' answers"
    preloads = ("pandas", "scipy.special")
    layer = "scoring"
    uses = ("groups",)
    reads = ("exported-key.json",)

    def requires(self) -> list[Step]:
        return [self.step(WriteBundles)]

    def choices(self) -> Mapping[str, object]:
        return {
            "--exclude-judges": self.current.options.exclude_judges,
            "the hosted answers": hosted_fingerprint(self.current.study),
        }

    def context(self) -> object:
        """A broken link has no content to go by, and a group's pattern may meet a new dialog."""
        groups = {name: group for name, group in self.current.groups.items() if name != group}
        return [*map(legible, self.files())], groups

    def files(self) -> Iterable[str]:
        study = self.current.study
        answers = [path.relative_to(study).as_posix() for path in answer_files(study)]
        keys = [f"keys/{name}" for name in files_below(study / "keys")]
        return [f"study/{path}" for path in (*keys, *answers)]

    def build(self, stage: Path) -> None:
        from pipeline.formats.tables import write_frame
        from pipeline.scoring.judgments import score_study

        key, excluded = self.read("exported-key.json", str), self.current.options.exclude_judges
        judgments, answers = score_study(self.current.study, key, excluded, self.current.groups)
        if judgments:
            dump(stage / "judgments.json", judgments, indent=2)
            write_frame(stage / "answers.csv", answers)
