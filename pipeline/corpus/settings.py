"""What corpus.toml can say."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pipeline.corpus.language import language_code
from pipeline.corpus.lexicon import ENGLISH, Lexicon

FORMAT = 1
SETTINGS_FILE = "corpus.toml"


@dataclass(frozen=True)
class TrackSettings:
    """Patterns of track names: `{speaker}` stands for a speaker's name, `*` for any text."""

    words: str = "{speaker}.words"
    mentions: str = "{speaker}.mentions"
    units: str = "{speaker}.units"
    ignore: tuple[str, ...] = ()
    utterances: str = "{speaker}.utterances"
    # Its labels say who directs at the time.
    who_directs: str = ""


@dataclass(frozen=True)
class MarkupSettings:
    """What stands in a transcript besides its words."""

    # The tag around a mention; "" for [the door](D1).
    mention: str = ""
    # A tag whose value replaces what it holds, as in <v="them">'em</v>.
    respelling: str = ""
    # Marks that are removed wherever they stand. One `*` in a mark is any text.
    no_words: tuple[str, ...] = ()


@dataclass(frozen=True)
class AttributeSettings:
    """The corpus's own name for each attribute; "" where it has none."""

    token: str = "token"
    speaker: str = "speaker"
    referent: str = "referent"
    det: str = "det"
    head: str = "head"
    mod: str = "mod"
    role: str = "role"
    subject: str = "subject"
    exclude: str = "exclude"
    # A link to an earlier mention, or that mention's `id`, in place of a referent.
    antecedent: str = ""
    id: str = "id"
    text: str = "text"


@dataclass(frozen=True)
class ValueSettings:
    """The corpus's own values of an attribute, each with ours; "" for "not annotated"."""

    det: Mapping[str, Literal["the", "a", "that", "none", ""]] = field(default_factory=dict)
    head: Mapping[str, Literal["noun", "one", "it", "that", "none", ""]] = field(
        default_factory=dict
    )
    mod: Mapping[str, Literal["+", "-", ""]] = field(default_factory=dict)
    role: Mapping[str, Literal["AGENT", "PATIENT", "COMP", "ADJUNCT", ""]] = field(
        default_factory=dict
    )
    subject: Mapping[str, bool] = field(default_factory=dict)
    who_directs: Mapping[str, str] = field(default_factory=dict)


Clock = Literal["annotation", "alignment", "poses", "objects"]


@dataclass(frozen=True)
class OffsetSettings:
    """Seconds added to the times of each kind of file to reach the recording's clock."""

    annotation: float = 0.0
    alignment: float = 0.0
    poses: float = 0.0
    objects: float = 0.0
    dialogs: Mapping[str, Mapping[Clock, float]] = field(default_factory=dict)

    def of(self, dialog: str, clock: Clock) -> float:
        shared: float = getattr(self, clock)
        return self.dialogs.get(dialog, {}).get(clock, shared)

    def states(self, dialog: str, clock: Clock) -> bool:
        return bool(self.of(dialog, clock)) or clock in self.dialogs.get(dialog, {})


@dataclass(frozen=True)
class PoseSettings:
    # Unstated, they are seconds and degrees, unless the numbers say otherwise: that is an error.
    time_unit: Literal["seconds", "milliseconds", "microseconds", "nanoseconds", ""] = ""
    angle_unit: Literal["degrees", "radians", ""] = ""
    # The axis that a heading of 0 looks along, and the way it grows as seen from above.
    zero: Literal["+x", "+y", "-x", "-y"] = "+x"
    clockwise: bool = False
    # What a row at x = y = 0 is: a tracker that has lost sight, or a place like any other.
    zeros: Literal["lost", "real", ""] = ""


TICKS_A_SECOND = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
# z is the height. It is never read, but naming it says that x and y are the ground.
PoseColumn = Literal["time", "x", "y", "heading", "z"]
WallColumn = Literal["x1", "y1", "x2", "y2", "dialog"]
ObjectColumn = Literal[
    "id", "category", "x", "y", "name", "dialog", "speaker", "from", "until", "image", "z"
]


@dataclass(frozen=True)
class ColumnSettings:
    """Our name for a column, and the header that it has in the corpus's tables."""

    poses: Mapping[PoseColumn, str] = field(default_factory=dict)
    objects: Mapping[ObjectColumn, str] = field(default_factory=dict)
    walls: Mapping[WallColumn, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SceneSettings:
    field_of_view: float = 100.0
    # Further columns of the objects table that the models may use.
    features: tuple[str, ...] = ()
    # Columns that say how judges' pages draw an object: from -1 (small, dark) to 1.
    size_column: str = ""
    shade_column: str = ""
    # Columns whose words label an object that judges must find. By default, the features.
    label_columns: tuple[str, ...] = ()
    # "down" for screen coordinates. They are turned over on loading.
    y_axis: Literal["up", "down"] = "up"
    # Whether an ID is the same object in every dialog, though each has a table of its own.
    shared_ids: bool = False


@dataclass(frozen=True)
class UnitSettings:
    pause: float = 0.5


@dataclass(frozen=True)
class SilenceSettings:
    """Seconds: what is silenced on each side of a phrase, and the strict protocol's one gap."""

    margin: float = 0.02
    length: float = 1.0


@dataclass(frozen=True)
class Scale:
    """What raters are asked, and the labels of its two ends."""

    question: str = ""
    low: str = ""
    high: str = ""


@dataclass(frozen=True)
class StudySettings:
    instructions: str = ""
    questions: tuple[str, ...] = ()
    consent: str = ""
    completion_code: str = ""
    return_url: str = ""
    # For judges: a line on what the speakers are doing, and what to call each.
    activity: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    # By the name of their column. They replace clarity and naturalness.
    scales: Mapping[str, Scale] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    format: int = FORMAT
    name: str = ""
    credit: str = ""
    simulated: bool = False
    times: Literal["real", "nominal", "messages"] = "real"
    language: str = "en"
    directors: tuple[str, ...] = ()
    test_dialogs: tuple[str, ...] = ()
    # Dialogs that no split may part, such as those of the same speakers.
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # A channel, tier or label, and the speaker whom it stands for.
    speakers: Mapping[str, str] = field(default_factory=dict)
    tracks: TrackSettings = field(default_factory=TrackSettings)
    attributes: AttributeSettings = field(default_factory=AttributeSettings)
    values: ValueSettings = field(default_factory=ValueSettings)
    offsets: OffsetSettings = field(default_factory=OffsetSettings)
    poses: PoseSettings = field(default_factory=PoseSettings)
    columns: ColumnSettings = field(default_factory=ColumnSettings)
    scene: SceneSettings = field(default_factory=SceneSettings)
    units: UnitSettings = field(default_factory=UnitSettings)
    lexicon: Lexicon = ENGLISH
    study: StudySettings = field(default_factory=StudySettings)
    silence: SilenceSettings = field(default_factory=SilenceSettings)
    markup: MarkupSettings = field(default_factory=MarkupSettings)
    # A spaCy model's name, or its folder.
    parser: str = ""

    @property
    def is_typed(self) -> bool:
        return self.times != "real"

    @property
    def is_english(self) -> bool:
        return language_code(self.language) == "en"
