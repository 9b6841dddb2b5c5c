"""A study as it is written down: methods, a grid, protocols, tables, figures and claims."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from forewarn.errors import InputError

Level = str | int | float
Levels = Annotated[list[Level], BeforeValidator(lambda x: x if isinstance(x, list) else [x])]
Selection = dict[str, Levels]
"""Levels by factor: `method`, `protocol`, `data`, or a key of the grid."""

Metric = Literal[
    "auc",
    "auc_loss_making",
    "auc_profitable",
    "average_precision",
    "ks",
    "accuracy",
    "balanced_accuracy",
    "recall",
    "specificity",
    "precision",
    "f1",
    "f2",
    "g_mean",
    "miss_rate",
    "false_alarm_rate",
    "training_accuracy",
    "training_mse",
    "epochs",
    "reached_goal",
]
FileName = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]{0,30}$")]
Share = Annotated[float, Field(ge=0, le=0.5)]
OWN_FACTORS = ("data", "method", "protocol")
_PAPERS = files(__package__).joinpath("papers")


def _unreserved(name: str) -> str:
    if re.fullmatch(r"aux|con|nul|prn|(com|lpt)\d", name):
        raise ValueError(f"Windows allows no file called {name}, so give it another name")
    return name


_NewFileName = Annotated[FileName, AfterValidator(_unreserved)]


class _Declared(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class MethodBlock(_Declared):
    method: str
    grid: Selection = {}
    """Overrides the study's; an empty list takes a factor away."""
    take: dict[str, str] = {}
    """Names for an ensemble's members (`bv-forest`), or a family's best (`SBV-S:recall`)."""
    protocols: list[str] = []
    search_once: bool = False
    aside: bool = False
    """Left out of every selection that doesn't name it."""


class Protocol(_Declared):
    split: Literal["backtest", "random", "firms", "last-year", "out-of-time"] = "backtest"
    repeats: PositiveInt | None = None
    options: str = ""
    folds: Annotated[int, Field(ge=2)] | None = None
    profile: Literal["cautious", "balanced", "precise"] | None = None
    label: Literal["ours", "status", "entry"] = "ours"
    lead: PositiveInt = 1
    years: NonNegativeInt = 0
    firms: NonNegativeInt = 0
    test_share: Annotated[Share, Field(gt=0)] = 0.2
    validation_share: Share = 0.0
    validate_on_test: bool = False
    same_firms: bool = False
    fill: Literal["own", "firm-mean", "neighbours", "forest"] = "own"
    prepare_first: bool = False
    resample: Literal["training", "validation-too", "before-split"] = "training"
    choose_on_test: bool = False
    tries: PositiveInt = 1

    @property
    def is_ours(self) -> bool:
        return self.split == "backtest"

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        ours = {"folds", "profile"}
        given = self.model_fields_set - {"split", "repeats", "options"}
        if stray := given - ours if self.is_ours else given & ours:
            raise ValueError(f'{min(stray)} does not go with split = "{self.split}"')
        if self.resample != "training" and not self.prepare_first:
            raise ValueError(f'resample = "{self.resample}" needs prepare_first = true')
        if self.resample == "before-split" and self.split != "random":
            raise ValueError('resample = "before-split" needs split = "random"')
        if self.same_firms and self.split not in ("last-year", "out-of-time"):
            raise ValueError('same_firms needs split = "last-year" or "out-of-time"')
        if self.tries > 1 and not self.choose_on_test:
            raise ValueError("tries needs choose_on_test = true")
        return self


class Table(_Declared):
    name: _NewFileName
    title: str
    kind: Literal["metrics", "screen", "choices"] = "metrics"
    where: Selection = {}
    metrics: list[Metric] = []
    across: str | None = None
    spread: Literal["interval", "sd"] = "interval"


class Figure(_Declared):
    name: _NewFileName
    title: str
    kind: Literal[
        "lines", "bars", "box", "roc", "loss", "outputs", "pareto", "classes", "force", "summary"
    ]
    where: Selection = {}
    metric: Metric = "auc"
    x: str = "method"
    series: str = "method"
    column: str | None = None
    indicator: str = "roa"
    rows: Literal["training", "test"] = "training"
    log: bool = False


class Claim(_Declared):
    """That `metric` is greater for each of `higher` than for each of `lower`."""

    text: str
    metric: Metric
    higher: Selection
    lower: Selection = {}
    where: Selection = {}
    each: list[str] = []
    at_least: float | None = None
    within: Annotated[float, Field(gt=0)] | None = None
    before: Selection = {}
    after: Selection = {}
    needs: list[str] = []

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if bool(self.lower) == (self.at_least is not None):
            raise ValueError("give either lower or at_least")
        if bool(self.before) != bool(self.after):
            raise ValueError("before and after go together")
        return self


class Headline(_Declared):
    metric: Metric
    where: Selection
    reported: float | None = None


class Quick(_Declared):
    repeats: PositiveInt = 2
    rows: PositiveInt = 5000
    options: str = ""
    grid: Selection = {}


class Declaration(_Declared):
    title: str
    paper: str = ""
    remarks: list[str] = []
    inputs: dict[str, str] = {}
    """The paper's inputs: from its name for each to ours, or to "" where we have none."""
    methods: dict[str, MethodBlock] = Field(min_length=1)
    grid: Selection = {}
    repeats: PositiveInt = 1
    horizon: PositiveInt | None = None
    baselines: bool = True
    metrics: list[Metric] = ["auc", "auc_loss_making", "average_precision", "recall", "precision"]
    protocols: dict[str, Protocol] = Field({"ours": Protocol()}, min_length=1)
    headlines: list[Headline] = []
    tables: list[Table] = [Table(name="results", title="Results")]
    figures: list[Figure] = []
    claims: list[Claim] = []
    quick: Quick = Quick()

    @field_validator("methods", mode="before")
    @classmethod
    def _spelled(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: {"method": x} if isinstance(x, str) else x for name, x in given.items()}

    def shrunk(self) -> Self:
        """The quick version: fewer repeats and levels, and cheaper options."""

        def fewer(grid: Selection) -> Selection:
            kept = self.quick.grid
            return {k: [x for x in xs if x in kept.get(k, xs)] or xs[:1] for k, xs in grid.items()}

        def brief(protocol: Protocol) -> Protocol:
            repeats = min(protocol.repeats or self.repeats, self.quick.repeats)
            options = f"{protocol.options}:{self.quick.options}".strip(":")
            return protocol.model_copy(update={"repeats": repeats, "options": options})

        methods = {k: x.model_copy(update={"grid": fewer(x.grid)}) for k, x in self.methods.items()}
        protocols = {name: brief(protocol) for name, protocol in self.protocols.items()}
        changes = {"methods": methods, "protocols": protocols, "grid": fewer(self.grid)}
        return self.model_copy(update=changes)


def built_in() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _PAPERS.iterdir())


def declaration_text(study: str | Path) -> str:
    """Of a built-in study, or of a TOML file."""
    if study in built_in():
        return _PAPERS.joinpath(f"{study}.toml").read_text("utf-8")
    if Path(study).suffix.lower() != ".toml":
        known = ", ".join(built_in())
        raise InputError(f"There is no study {str(study)!r}. Give a .toml file or one of: {known}.")
    try:
        return Path(study).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"Could not read {study} as UTF-8 text: {error}") from error


def read_declaration(study: str | Path) -> Declaration:
    try:
        return Declaration.model_validate(tomllib.loads(declaration_text(study)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{study} is not valid TOML: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(x + 1 if isinstance(x, int) else x) for x in first["loc"])
        cause = "there is no such key" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(f"{study}, at {place}: {cause.removeprefix('Value error, ')}.") from None
