"""A run's options: from the command line, luigi.cfg, the study's design or the defaults."""

import configparser
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import luigi
import msgspec
from luigi.configuration import get_config

from pipeline.build.code import require_language_model
from pipeline.bundle.contents import SENT
from pipeline.configuration import FOLDERS, SECTIONS
from pipeline.design.keys import Protocol
from pipeline.design.options import StudyOptions, read_design
from pipeline.design.question import question_names
from pipeline.errors import input_error, legible
from pipeline.evaluation.results import ANALYSES
from pipeline.systems.lineup import LANGUAGE_MODEL, OWN, lineup_with, parse_own_systems

FEWEST_JUDGES, MOST_JUDGES = 4, 10_000
_NEEDS = {OWN: "--own-system FILE", LANGUAGE_MODEL.name: "--language-model NAME"}


@dataclass(frozen=True, kw_only=True)
class Options(StudyOptions):
    """With all of a user's systems. Paths are absolute: workers tell two studies apart by them."""

    out: str
    study: str
    analyses: tuple[str, ...]
    exclude_judges: tuple[str, ...]

    @property
    def design(self) -> StudyOptions:
        judged = self.judged_system.split(",")
        return replace(
            msgspec.convert(vars(self), StudyOptions),
            language_model=self.language_model if LANGUAGE_MODEL.name in judged else "",
            own_system={name: each for name, each in self.own_system.items() if name in judged},
        )


def configured(name: str) -> str:
    """A value that cannot be read is left to `check_configuration`."""
    config = get_config()
    stated = (config.get(section, name) for section in SECTIONS if config.has_option(section, name))
    try:
        return str(next(stated, ""))
    except configparser.Error:
        return ""


def option(name: str, description: str, usual: object = "") -> Any:
    """Empty where nobody gives it. A number is text too, so that a bad one gets our message."""
    shown = f"{description} (default: {usual})" if usual != "" else description
    return _Text(default=configured(name), description=shown)


def switch(name: str, description: str) -> Any:
    """None where nobody gives it."""
    default: Any = configured(name) or None
    return luigi.OptionalBoolParameter(default=default, description=description)


class _Text(luigi.Parameter):
    def normalize(self, x: object) -> str:
        return ",".join(x) if isinstance(x, list | tuple) else "" if x is None else str(x)


def folder_of(given: Mapping[str, Any], name: str) -> str:
    return _absolute(given[name] or FOLDERS[name])


def remembered_flags(given: Mapping[str, Any], options: Options) -> list[str]:
    """Those that the study's design has supplied, where they differ from the defaults."""
    usual = StudyOptions(corpus=_absolute(FOLDERS["corpus"])).flags()
    return [
        f"{flag} {value}"
        for flag, value in options.design.flags().items()
        if value != usual[flag] and not given[flag[2:].replace("-", "_")]
    ]


def read_options(stated: Mapping[str, Any]) -> Options:
    check_configuration()
    design = read_design(Path(folder_of(stated, "study")))
    given = {name: value or getattr(design, name, "") for name, value in stated.items()}
    analyses = _names(given["analyses"])
    for name in analyses:
        _require_among("--analyses", name, [*ANALYSES, "all"])
    judged = _names(given["judged_system"]) or ("",)
    own = parse_own_systems(stated["own_system"])
    # A system is remembered only for as long as it is judged.
    for name, source in design.own_system.items():
        if name in judged and name not in own:
            own[name] = parse_own_systems(source)[OWN]
    is_wanted = stated["language_model"] or LANGUAGE_MODEL.name in judged
    pretrained = _pretrained(given["language_model"].strip() if is_wanted else "")
    judgeable = [name for name, each in lineup_with(own, pretrained).items() if each.is_judgeable]
    for name in judged:
        if name not in judgeable and (flag := _NEEDS.get(name)):
            raise input_error("--judged-system", f"there is no {name} system", f"Give {flag}.")
        _require_among("--judged-system", name, judgeable)
    _require_among("--protocol", given["protocol"].lower(), list(Protocol))
    _require_among("--question", given["question"].lower(), question_names())
    # In one order, so that giving them in another makes no new key.
    remembered = design.judged_system.split(",")
    order = remembered if set(remembered) == set(judged) else judgeable
    options = Options(
        corpus=folder_of(given, "corpus"),
        out=folder_of(given, "out"),
        study=folder_of(given, "study"),
        test_dialogs=_names(stated["test_dialogs"]) or tuple(sorted(design.test_dialogs)),
        seed=_whole_number("--seed", given["seed"], 0, 2**63 - 1),
        judges=_whole_number("--judges", given["judges"], FEWEST_JUDGES, MOST_JUDGES),
        max_items=_whole_number("--max-items", given["max_items"], 1, 10**9),
        zip=design.zip if stated["zip"] is None else stated["zip"],
        protocol=Protocol(given["protocol"].lower()),
        question=given["question"].lower(),
        analyses=tuple(ANALYSES) if "all" in analyses else analyses,
        own_system=own,
        judged_system=",".join(name for name in order if name in judged),
        exclude_judges=_names(given["exclude_judges"]),
        language_model=pretrained,
    )
    _check_paths(options)
    return options


def _absolute(path: str) -> str:
    found = str(Path(path).expanduser().resolve())
    if legible(found) != found:
        raise input_error(found, "a name in this path is not valid Unicode", "Rename it.")
    return found


def _pretrained(given: str) -> str:
    if given:
        require_language_model()
    return _absolute(given) if given and Path(given).expanduser().is_dir() else given


def _names(text: str) -> tuple[str, ...]:
    return tuple(sorted({name.strip() for name in text.split(",")} - {""}))


def _whole_number(flag: str, text: str | int, least: int, most: int) -> int:
    try:
        number = int(text)
    except ValueError:
        raise input_error(flag, f'"{text}" is no whole number', "Give one in digits.") from None
    if not least <= number <= most:
        why = ", since an item may be seen by four different judges" if flag == "--judges" else ""
        bound = f"at least {least}{why}" if number < least else f"at most {most}"
        raise input_error(flag, f"{number} is out of range", f"Give {bound}.")
    return number


def _require_among(where: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        nearest = get_close_matches(name, known, n=1)
        hint = f' (did you mean "{nearest[0]}"?)' if nearest else ""
        raise input_error(where, f'"{name}" is unknown{hint}', f"Choose among {', '.join(known)}.")


def check_configuration() -> None:
    """Luigi would pass over a misspelt section or key."""
    config, known = get_config(), [field.name for field in fields(Options)] + ["workers"]
    for section in config.sections():
        # [MyFullPipeline] is a user's task, and no slip of the pen.
        is_task = "FullPipeline" in section
        if not is_task and get_close_matches(section, SECTIONS, cutoff=0.8):
            _require_among("luigi.cfg", section, SECTIONS)
    for section in filter(config.has_section, SECTIONS):
        for key in sorted(set(config.options(section)) - set(config.defaults())):
            where = f"luigi.cfg, [{section}]"
            _require_among(where, key.replace("-", "_"), known)
            try:
                value = config.get(section, key)
            except configparser.Error as error:
                raise input_error(where, f"{key}: {error}", "Write a percent sign as %%.") from None
            if key == "zip":
                _require_among(f"{where}, zip", value.lower(), ("true", "false"))


def _check_paths(options: Options) -> None:
    out, study = Path(options.out), Path(options.study)
    # Each of these may be a link.
    sent = [(out / name).resolve() for name in SENT]
    kept = [(study / name).resolve() for name in ("answers", "keys", "hosted")]
    tables = [("--own-system", path) for path in options.own_system.values()]
    tables += [("--language-model", options.language_model)]
    for flag, path in (("--corpus", options.corpus), ("--study", options.study), *tables):
        if any(map(Path(path).is_relative_to, [out, *sent])):
            cause = f"{path} lies within --out, which may be deleted at any time"
            raise input_error(flag, cause, "Keep it outside that folder.")
    for folder in kept:
        if any(map(folder.is_relative_to, sent)):
            cause = f"{folder} lies among the files for judges, which a run replaces"
            raise input_error("--study", cause, "Keep it outside --out.")
        if any(path.is_relative_to(folder) for path in (out, *sent)):
            cause = f"its files would lie in {folder}, and be taken for the study's own"
            raise input_error("--out", cause, "Give a folder outside that one.")
    for flag, folder in (("--out", out), ("--study", study)):
        if folder.is_file():
            raise input_error(flag, f"{folder} is a file", "Give a folder.")
