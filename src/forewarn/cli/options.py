"""Options that several commands share.

A command asks for a whole group with a parameter such as `reading: Reading`, and gets a dict of
keyword arguments for the matching `forewarn.*` function.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from forewarn.errors import InputError
from forewarn.reading.options import ReadOptions
from forewarn.tasks.atomic import check_folder

REPEATABLE = "<str> (repeats)"


@dataclass(frozen=True)
class _Option:
    name: str
    kind: Any
    help: str
    convert: Callable[[Any], Any] = lambda value: value
    flag: str | None = None

    def parameter(self, panel: str) -> inspect.Parameter:
        flag = self.flag or "--" + self.name.replace("_", "-")
        metavar = REPEATABLE if self.kind == list[str] else None
        option = typer.Option(flag, help=self.help, metavar=metavar, rich_help_panel=panel)
        return inspect.Parameter(
            self.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if self.kind is bool else None,
            annotation=Annotated[self.kind if self.kind is bool else self.kind | None, option],
        )


@dataclass(frozen=True)
class _Group:
    panels: dict[str, list[_Option]]

    def parameters(self) -> list[inspect.Parameter]:
        return [x.parameter(panel) for panel, options in self.panels.items() for x in options]

    def take(self, values: dict[str, Any]) -> dict[str, Any]:
        """Remove this group's values, and return those that the user gave."""
        given = [(x, values.pop(x.name)) for options in self.panels.values() for x in options]
        return {x.name: x.convert(value) for x, value in given if value is not None}


def _years(text: str) -> list[int]:
    try:
        return [int(part) for part in text.replace("，", ",").split(",")]
    except ValueError:
        raise InputError(f"{text!r} is not whole numbers parted by commas, like 1,2,3.") from None


def _share(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a share, like 0.05 or 5%.") from None


def pairs(texts: list[str]) -> dict[str, str]:
    if lone := [text for text in texts if "=" not in text]:
        raise InputError(f"{lone[0]!r} needs an = between two parts, like Sales=revenue.")
    return dict(text.rsplit("=", 1) for text in texts)


def _file_options() -> list[_Option]:
    kinds = {type(None): str, bool: bool, tuple: list[str]}
    return [
        _Option(x.name, list[str], x.metadata["help"], pairs)
        if x.name == "map"
        else _Option(x.name, kinds[type(x.default)], x.metadata["help"])
        for x in fields(ReadOptions)
    ]


_FILES = _file_options()
_OUTCOMES = [
    _Option("events", Path, "A list of events: firm, and a year or a date."),
    _Option("rule", str, "Derive events by a rule: st, two-losses, st-2020 or st-2024."),
    *(x for x in _FILES if x.name == "label"),
    _Option("label_means", str, "What a panel's --label is: status, ahead:H or firm."),
    _Option("first_event_only", bool, "A firm is never at risk again after an event."),
    _Option("observed_from", int, "The first year in which an event would have been seen."),
    _Option("observed_until", int, "The last year in which an event would have been seen."),
]
_MARKET = [
    _Option("prices", Path, "Daily, weekly or monthly closes or returns."),
    _Option("index", Path, "The market index to go with --prices."),
]
_FORECASTS = [
    _Option("horizons", str, "Years ahead, like 1,2,3.", _years, flag="--horizon"),
    _Option("profile", str, "Alert as cautious, balanced or precise; by default, at best F2."),
    _Option("budget", str, "Alert on this share of firms, like 5%.", _share),
    _Option("cost_ratio", float, "Alert as if a miss cost this many false alarms."),
    _Option("base_rate", str, "The real event rate, if the sample is matched, like 2%.", _share),
]
_TESTING = [
    _Option("origins", str, "The years at which to refit, like 2009,2012,2015.", _years),
    _Option("folds", int, "Hold out this many folds instead of later years."),
]
_REPORT = [
    _Option("portfolio", Path, "Holdings to report on: firm, exposure, perhaps a loss rate."),
    _Option("loss_rate", str, "For holdings that state none; by default 45%.", _share),
    _Option("previous", Path, "An earlier run's folder, to report what has moved since."),
]
_RUNNING = [
    _Option("seed", int, "The seed of everything random; by default 0."),
    _Option("jobs", int, "Processes to use; by default every core works."),
    _Option("scheduler", str, "The address of a Dask scheduler to run on."),
]

Keywords = dict[str, Any]
Reading = Annotated[
    Keywords,
    _Group(
        {
            "Outcomes": _OUTCOMES,
            "Files": [x for x in _FILES if x not in _OUTCOMES],
            "Market": _MARKET,
        }
    ),
]
Forecasting = Annotated[Keywords, _Group({"Forecasts": _FORECASTS})]
Testing = Annotated[Keywords, _Group({"Backtest": _TESTING})]
Reviewing = Annotated[Keywords, _Group({"Report": _REPORT})]
Running = Annotated[Keywords, _Group({"Running": _RUNNING})]

Data = Annotated[list[Path], typer.Argument(help="Statements: files, folders or zips.")]
ModelFile = Annotated[Path, typer.Argument(help="A model that `fit` or `run` saved.")]
Folder = Annotated[
    Path, typer.Option("-o", "--output", help="The folder to write to.", callback=check_folder)
]
Methods = Annotated[str, typer.Option("--method", help="Like auto, or logit,lstm:window=3.")]
Language = Annotated[
    Literal["en", "zh"], typer.Option("--lang", help="The language of notes and reports.")
]
AllowMismatch = Annotated[
    bool, typer.Option("--allow-mismatch", help="Score even if inputs are missing or rescaled.")
]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer must see it, with each group spread out into its options."""
    groups, parameters = {}, []
    for name, parameter in inspect.signature(command).parameters.items():
        group = next((x for x in get_args(parameter.annotation) if isinstance(x, _Group)), None)
        if group:
            groups[name] = group
        else:
            parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    parameters += [*group.parameters() for group in groups.values()]

    @wraps(command)
    def spread(**values: Any) -> None:
        command(**{name: group.take(values) for name, group in groups.items()}, **values)

    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread
