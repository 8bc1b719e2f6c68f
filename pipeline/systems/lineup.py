"""Which systems take part in a run, and as what. All other code loops over the lineup."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from pipeline.errors import input_error
from pipeline.systems.chat.settings import read_chat_settings
from pipeline.systems.protocol import System


class Standing(StrEnum):
    # Chooses a form in earnest, and can be put before judges.
    RIVAL = "rival"
    # What the rivals have to beat.
    BASELINE = "baseline"
    # Put before judges as an anchor, and not scored.
    CONTROL = "control"


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """A system in a run. `source` is its `module:Class`, or the path of its table or chat.toml.

    `model_file` is where a `StoredSystem` is kept. `sees_unit` is the paper's licence to centering.
    `paper` has the paper's accuracy for it, by measure. It starts from the model `pretrained`.
    """

    name: str
    title: str
    standing: Standing
    source: str
    model_file: str = ""
    sees_unit: bool = False
    pronoun_title: str = ""
    paper: Mapping[str, float] = field(default_factory=dict)
    pretrained: str = ""

    @property
    def is_file(self) -> bool:
        return not _CLASS.fullmatch(self.source)

    @property
    def is_chat(self) -> bool:
        return self.is_file and self.source.lower().endswith(".toml")

    @property
    def is_table(self) -> bool:
        return self.is_file and not self.is_chat

    @property
    def is_own_class(self) -> bool:
        return not (self.is_file or self.source.startswith("pipeline."))

    @property
    def is_judgeable(self) -> bool:
        return self.standing is Standing.RIVAL

    def title_in(self, measure: str) -> str:
        return (measure.startswith("pronouns") and self.pronoun_title) or self.title


Lineup = Mapping[str, Entrant]

TREES = Entrant(
    name="trees",
    title="the trees",
    standing=Standing.RIVAL,
    source="pipeline.systems.trees:Trees",
    model_file="model.json",
    paper={"exact_match": 0.312, "pronouns": 0.648},
)
CONTROL = Entrant(
    name="random",
    title="a random frame",
    standing=Standing.CONTROL,
    source="pipeline.systems.rules:Random",
)
_BUILT_IN = (
    TREES,
    Entrant(
        name="boosting",
        title="gradient boosting",
        standing=Standing.RIVAL,
        source="pipeline.systems.boosting:Boosting",
        model_file="boosting.json",
    ),
    Entrant(
        name="centering",
        title="centering",
        standing=Standing.BASELINE,
        source="pipeline.systems.rules:Centering",
        sees_unit=True,
        paper={"pronouns": 0.641},
    ),
    Entrant(
        name="baseline",
        title="the most frequent frame",
        standing=Standing.BASELINE,
        source="pipeline.systems.rules:MostFrequent",
        pronoun_title="the majority class",
        paper={"exact_match": 0.200},
    ),
    CONTROL,
)
LANGUAGE_MODEL = Entrant(
    name="lm",
    title="the language model",
    standing=Standing.RIVAL,
    source="pipeline.systems.language_model:LanguageModel",
    model_file="lm.safetensors",
)
# A user's system that was given no name.
OWN = "own"

_TITLES = {each.name: each.title for each in (*_BUILT_IN, LANGUAGE_MODEL)}
_CLASS = re.compile(r"[^\W\d]\w*(\.\w+)*:\w+")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
# A system's name is a column of predictions.csv and a field of metrics.json, beside these.
_TAKEN = (
    "item dialog start referent anaphoric human system borrowed "
    "n dialogs group groups fold equal intervals differences human_pronouns use"
).split()
_USAGE = (
    "Give a table, or systems by name: --own-system A=a.csv,B=chat.toml,C=mypackage.module:MySystem"
)


def lineup_with(own: Mapping[str, str], pretrained: str = "") -> Lineup:
    """The built-in systems and a user's `own` sources, by name, in the order of the report."""
    theirs = (
        Entrant(name=name, title=title_of(name), standing=Standing.RIVAL, source=source)
        for name, source in own.items()
    )
    optional = [replace(LANGUAGE_MODEL, pretrained=pretrained)] if pretrained else []
    entrants = sorted(
        (*_BUILT_IN, *optional, *theirs), key=lambda each: list(Standing).index(each.standing)
    )
    return {entrant.name: entrant for entrant in entrants}


def title_of(name: str) -> str:
    """Also for a system of an earlier run, which a key may name."""
    return {OWN: "your system", **_TITLES}.get(name, name)


def parse_own_systems(text: str) -> dict[str, str]:
    """The sources that --own-system gives, by name. A table's path comes back absolute."""
    if "=" not in text or Path(text).expanduser().is_file():
        return {OWN: _source(text)} if text else {}
    sources: dict[str, str] = {}
    for part in text.split(","):
        name, _, source = (each.strip() for each in part.partition("="))
        if not source or not _NAME.fullmatch(name):
            cause = f'"{part}" is neither a file, nor a name of letters and digits with a source'
            raise input_error("--own-system", cause, _USAGE)
        taken = (*_TAKEN, *_TITLES, *map(str.lower, sources))
        if name.lower() in taken or name.endswith(("_text", "_pronoun_chance")):
            raise input_error("--own-system", f'the name "{name}" is in use', "Choose another.")
        sources[name] = _source(source)
    for name in sources.keys() & {f"{name}_miss" for name in sources}:
        raise input_error("--own-system", f'the name "{name}" is in use', "Choose another.")
    return sources


def source_files(entrant: Entrant) -> tuple[Path, list[str]]:
    """A folder, and the files in it that a user's system is made of. Nothing is imported.

    For a class, they are the Python files of its package, or those beside its module. The
    manifest lists them; the class runs whether or not they have changed.
    """
    if entrant.pretrained:
        folder = Path(entrant.pretrained)
        return folder, sorted(file.name for file in folder.glob("[!.]*") if file.is_file())
    if entrant.is_file:
        file = Path(entrant.source)
        prompt = read_chat_settings(file).prompt if entrant.is_chat else ""
        template = (
            [Path(os.path.relpath(file.parent / prompt, file.parent)).as_posix()] if prompt else []
        )
        return file.parent, [file.name, *template]
    top = re.split(r"[.:]", entrant.source)[0]
    spec = find_spec(_importable(top))
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    if not (spec and places and (place := next(iter(places)))):
        remedy = f"Put {top}.py in the working folder, or install its package."
        raise input_error("--own-system", f"there is no module {top}", remedy)
    folder = Path(place).parent
    found = folder.glob(f"{top}/**/*.py" if spec.submodule_search_locations else "*.py")
    return folder, sorted(file.relative_to(folder).as_posix() for file in found)


def hub_revision(name: str) -> str:
    """The commit that a model's name stands for now or, without a network, when it last did."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json")).parent.name
    except Exception:  # the hub raises a dozen kinds; loading the model will name the cause
        return ""


def make_system(entrant: Entrant, seed: int) -> System:
    if entrant.is_table:
        from pipeline.systems.tables import TableSystem

        return TableSystem(Path(entrant.source))
    module, _, name = entrant.source.partition(":")
    kind = getattr(import_module(_importable(module)), name, None)
    if not (isinstance(kind, type) and issubclass(kind, System)):
        cause = f"{module} has no subclass of System called {name}"
        raise input_error(entrant.source, cause, "Derive it from pipeline.systems.System.")
    arguments = [entrant.pretrained] if entrant.pretrained else []
    return kind(seed, *arguments)


def _source(text: str) -> str:
    path = Path(text).expanduser()
    if path.is_file():
        return str(path.resolve())
    if _CLASS.fullmatch(text):
        return text
    raise input_error(path.resolve(), "there is no such file", _USAGE)


def _importable(module: str) -> str:
    """The `luigi` command leaves the working folder off the path. At its end, it hides nothing."""
    if str(Path.cwd()) not in sys.path and not module.startswith("pipeline."):
        sys.path.append(str(Path.cwd()))
    return module
