"""The JSON API."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query

from forewarn.forecasting.model import Model
from forewarn.forecasting.subjects import find_row
from forewarn.forecasting.what_if import WhatIf, what_if
from forewarn.reports.sentences import reason_sentence
from forewarn.reports.translation import Translator
from forewarn.server.jobs import SERVED, Here, Workspace
from forewarn.server.schemas import (
    Answer,
    Forecast,
    Forecasts,
    Language,
    ModelFacts,
    Question,
    Scoring,
)
from forewarn.workflows.records import key_fields, own_fields, score_records
lazy from forewarn.forecasting.explanations.reasons import Reason
lazy from forewarn.forecasting.review import Review

router = APIRouter(prefix="/api", tags=["Scoring"])
JobName = Annotated[
    str, Query(description="Use a finished job (its report's address has the name) instead.")
]


@router.get("/model")
def describe_model(here: Here, job: JobName = SERVED) -> ModelFacts:
    """What the model forecasts, and which fields it reads."""
    model = _model(here, job)
    return ModelFacts(
        method=model.provenance.method,
        origin=model.provenance.origin,
        horizons=model.horizons,
        thresholds=[forecaster.threshold for forecaster in model.forecasters],
        keys=key_fields(model),
        fields=[*model.provenance.items, *own_fields(model)],
    )


@router.post("/score", response_model=Forecasts, response_model_exclude_unset=True)
def score(here: Here, asked: Scoring, job: JobName = SERVED, lang: Language = "en") -> Any:
    """Each firm's PDs, grade and alert, from its latest statement. Nothing is stored."""
    lines, notes = score_records(
        _model(here, job),
        [statement.model_dump(exclude_unset=True) for statement in asked.statements],
        None if asked.events is None else [event.model_dump() for event in asked.events],
        reasons=asked.reasons,
        allow_mismatch=asked.allow_mismatch,
    )
    for line in lines:
        if "reasons" in line:
            line["reasons"] = _worded(line["reasons"], lang)
    return {"forecasts": lines, "notes": list(map(Translator(lang).note, notes))}


@router.get("/firms/{firm:path}", response_model=Forecast)
def look_up(here: Here, firm: str, job: JobName = SERVED, lang: Language = "en") -> Any:
    """The watchlist's line for one firm of the served statements, by its code or its name."""
    review = _review(here, job)
    row = find_row(review.panel, firm)
    key = row if review.key == "row" else review.panel.rows["firm"][row]
    line = review.watchlist.row(review.watchlist[review.key].index_of(key), named=True)
    return line | {"reasons": _worded(review.reasons.get(key, []), lang)}


@router.post("/what-if")
def ask_what_if(
    here: Here, asked: Question, job: JobName = SERVED, lang: Language = "en"
) -> Answer:
    """Change items in the latest served statement of one firm, or of all."""
    changed = answered(here, job, asked)
    return Answer(
        firms=changed.firms.to_dicts(),
        items=changed.items.to_dicts(),
        indicators=changed.indicators.to_dicts(),
        notes=list(map(Translator(lang).note, changed.notes)),
    )


def answered(here: Workspace, job: str, asked: Question) -> WhatIf:
    review = _review(here, job)
    return what_if(review.model, review.panel, **asked.model_dump())


def _model(here: Workspace, job: str) -> Model:
    """A job's model is used only by name, so that no upload changes what the API answers."""
    if job != SERVED:
        return _review(here, job).model
    if here.model is None:
        raise HTTPException(409, "No model is served. Start with: forewarn serve MODEL")
    return here.model


def _review(here: Workspace, job: str) -> Review:
    if job == SERVED and job not in here.jobs:
        raise HTTPException(409, "No statements are served. Start with: forewarn serve MODEL DATA")
    review = here.job(job).finished.review
    if review is None:
        raise HTTPException(409, "This job had no outcomes, so it has no model.")
    return review


def _worded(reasons: list[Reason], lang: str) -> list[dict[str, Any]]:
    return [
        {
            "indicator": reason.indicator.name,
            "contribution": reason.contribution,
            "value": reason.value,
            "sentence": reason_sentence(reason, lang),
        }
        for reason in reasons
    ]
