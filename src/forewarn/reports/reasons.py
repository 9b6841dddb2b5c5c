"""A review's reasons, worded once for the page and the workbook."""

from dataclasses import dataclass
from typing import Any

from forewarn.indicators.catalogue import Indicator
from forewarn.reports.sentences import reason_sentence
lazy from forewarn.forecasting.explanations.reasons import Reason
lazy from forewarn.forecasting.review import Review


@dataclass(frozen=True, slots=True)
class Told:
    contribution: float
    sentence: str
    also: tuple[Indicator, ...]


@dataclass(frozen=True)
class Reasons:
    """By the key of each firm that has any, the strongest first."""

    now: dict[Any, list[Told]]
    worsening: dict[Any, list[Told]]

    def raising(self, key: Any) -> list[str]:
        return [one.sentence for one in self.now.get(key, ()) if one.contribution > 0]


def worded_reasons(review: Review, lang: str) -> Reasons:
    def told(reason: Reason) -> Told:
        return Told(reason.contribution, reason_sentence(reason, lang), reason.also)

    return Reasons(
        *(
            {key: list(map(told, reasons)) for key, reasons in found.items()}
            for found in (review.reasons, review.worsening)
        )
    )
