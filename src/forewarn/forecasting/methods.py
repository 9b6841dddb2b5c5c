"""The named methods, and the spelling `name[:key=value...]` that sets their options."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pkgutil import resolve_name
from typing import Any, get_args, get_origin, get_type_hints

lazy from sklearn.base import clone

from forewarn.errors import InputError
from forewarn.indicators.catalogue import CATALOGUE, CLASSIC_SCORES
from forewarn.indicators.selection import InputChoice
lazy from forewarn.learners.base import Learner
lazy from forewarn.learners.foreign import Foreign

# A dataclass evaluates its fields' types but not an alias, and this one would load scikit-learn.
type _Learner = Learner


@dataclass(frozen=True)
class _Entry:
    learner: str
    """Where the class is under `forewarn.learners`; it is imported only when used."""
    defaults: Mapping[str, Any] = field(default_factory=dict)


def _fixed(indicator: str) -> _Entry:
    direction = CATALOGUE[indicator].risk
    return _Entry("fixed_score:FixedScore", {"inputs": indicator, "direction": direction})


_SEQUENCE = {"inputs": "levels", "window": 2}
METHODS = {
    "auto": _Entry("auto.ensemble:Auto", {"inputs": "wide"}),
    "roa": _fixed("roa"),
    "logit": _Entry("linear:Logit"),
    "scorecard": _Entry("scorecard:Scorecard", {"inputs": "levels"}),
    "forest": _Entry("trees:Forest"),
    "xgboost": _Entry("trees:XGBoost"),
    "elastic-net": _Entry("linear:ElasticNet"),
    "mlp": _Entry("nets.dense:Mlp"),
    "lstm": _Entry("nets.recurrent:Lstm", _SEQUENCE),
    "attention-lstm": _Entry("nets.recurrent:AttentionLstm", _SEQUENCE),
    "attention-lstm-woa": _Entry("nets.searched:AttentionLstmWoa", _SEQUENCE),
    "attention-lstm-mowoa": _Entry("nets.searched:AttentionLstmMowoa", _SEQUENCE),
    "bp": _Entry("nets.backprop:Backprop"),
    "sdae": _Entry("nets.autoencoder:Sdae"),
    "pso-sdae": _Entry("nets.autoencoder:PsoSdae"),
    "stacking": _Entry("ensembles.stacking:Stacking"),
    "bagging-vote": _Entry("ensembles.bagging_vote:BaggingVote"),
    "sbv": _Entry("ensembles.sbv:Sbv"),
    **{name.replace("_", "-"): _fixed(name) for name in CLASSIC_SCORES if name != "beneish"},
}
_SUIT_THREADS = {
    *("auto", "logit", "scorecard", "forest", "xgboost"),
    *(name for name, entry in METHODS.items() if entry.learner.endswith("FixedScore")),
}
_INPUT_OPTIONS = get_type_hints(InputChoice)
SET_FROM_INPUTS = ("window", "return_column", "directions", "views")
"""Fields of learners that describe their columns, and that fitting fills in."""


@dataclass(frozen=True)
class Method:
    name: str
    learner: _Learner
    inputs: InputChoice
    suits_threads: bool = False
    """Its fits spend their time outside Python's lock, and don't disturb each other."""


def resolve_method(method: Any, seed: int = 0) -> Method:
    """From a spelling, a `Method`, one of our learners or any scikit-learn classifier."""
    if isinstance(method, Method):
        return method
    if isinstance(method, str):
        return _spelled(method.strip(), seed)
    name = type(method).__name__
    if isinstance(method, Learner):
        return Method(name, clone(method), InputChoice(window=getattr(method, "window", 1)))
    if hasattr(method, "predict_proba") or hasattr(method, "decision_function"):
        return Method(name, Foreign(estimator=method, random_state=seed), InputChoice())
    raise InputError(f"{method!r} is neither a method's name nor a scikit-learn classifier.")


def resolve_methods(methods: Any, seed: int = 0) -> list[Method]:
    """From `a,b,c`, a list, or a mapping of display names to methods. Names end up distinct."""
    if isinstance(methods, Mapping):
        return [replace(resolve_method(one, seed), name=name) for name, one in methods.items()]
    if isinstance(methods, str):
        methods = methods.split(",")
    resolved: dict[str, Method] = {}
    for given in methods if isinstance(methods, list | tuple) else [methods]:
        method = resolve_method(given, seed)
        if method.name in resolved and not isinstance(given, str):
            method = replace(method, name=f"{method.name}-{len(resolved) + 1}")
        resolved[method.name] = method
    if not resolved:
        raise InputError("No method was given.")
    return list(resolved.values())


def _spelled(spelling: str, seed: int) -> Method:
    name, *pairs = spelling.split(":")
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. {_suggestion(name, list(METHODS))}")
    kind = resolve_name(f"forewarn.learners.{METHODS[name].learner}")
    written = {key.replace("-", "_"): text for key, _, text in (x.partition("=") for x in pairs)}
    preset = written.pop("preset", None)
    if preset is not None and preset not in kind.presets:
        known = ", ".join(kind.presets) or "none"
        raise InputError(f"{name} has no preset {preset!r}. Its presets: {known}.")
    hints = get_type_hints(kind)
    types = {x.name: hints[x.name] for x in fields(kind) if x.name not in SET_FROM_INPUTS}
    options = {"random_state": seed, **METHODS[name].defaults, **kind.presets.get(preset, {})}
    options |= {key: _typed(name, key, x, types | _INPUT_OPTIONS) for key, x in written.items()}
    choice = InputChoice(**{key: options.pop(key) for key in _INPUT_OPTIONS if key in options})
    learner = kind(**options)
    learner.check_options()
    return Method(spelling, learner, choice, spelling in _SUIT_THREADS)


def _typed(method: str, key: str, text: str, types: Mapping[str, Any]) -> Any:
    if key not in types:
        known = ["preset", *(name.replace("_", "-") for name in types)]
        raise InputError(f"{method} has no option {key!r}. {_suggestion(key, known)}")
    hint = types[key]
    for choice in get_args(hint) if get_origin(hint) not in (None, tuple) else (hint,):
        try:
            return _converted(text, choice)
        except ValueError, KeyError:
            continue
    choices = [str(choice) for choice in get_args(hint) if isinstance(choice, str | int)]
    wanted = {int: "a whole number", float: "a number", bool: "true or false"}.get(hint)
    wanted = wanted or (f"one of {', '.join(choices)}" if choices else "like 32-16, or a number")
    raise InputError(f"In {method}, {key.replace('_', '-')} must be {wanted}, not {text!r}.")


def _converted(text: str, kind: Any) -> Any:
    if get_origin(kind) is tuple:
        return tuple(get_args(kind)[0](part) for part in text.split("-"))
    if kind is bool:
        return {"true": True, "false": False}[text.lower()]
    if kind in (int, float, str):
        return kind(text)
    literals = get_args(kind) or (None if kind is type(None) else kind,)
    return {str(value).lower(): value for value in literals}[text.lower()]


def _suggestion(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word, known, n=1)
    return (f"Did you mean {close[0]}? " if close else "") + f"Known: {', '.join(known)}."
