"""The holder's view: the watchlist, weighted by what is exposed to each firm."""

from dataclasses import dataclass

import polars as pl

from forewarn.errors import InputError
from forewarn.forecasting.grades import UPPER_BOUNDS
from forewarn.forecasting.model import pd_column
from forewarn.notes import Note, info, warning

DEFAULT_LOSS_RATE = 0.45
_SCORED = pl.col("status") == "forecast"


@dataclass(frozen=True)
class Holdings:
    """Expected loss is exposure x loss rate x the PD at `horizon`, for scored holdings only.

    The summaries have `holdings` (a count), `exposure`, `share` (of all exposure), `scored`
    (exposure with a PD), `alerted` (exposure on alert), `pd` (the mean, weighted by exposure) and
    `expected_loss`.
    """

    positions: pl.DataFrame
    """`firm, name, industry, status, exposure, loss_rate, pd, grade, alert, expected_loss,
    share_of_loss`, the top contributors first. `status` is the watchlist's, or `absent` for a
    holding with no statements."""
    horizon: int
    notes: tuple[Note, ...] = ()

    @property
    def total(self) -> dict[str, float]:
        """The summary of the whole portfolio. `pd` is None if nothing was scored."""
        return self.positions.select(self._summary()).row(0, named=True)

    @property
    def by_grade(self) -> pl.DataFrame:
        """`grade` and the summary, for all ten grades in order."""
        grades = pl.DataFrame({"grade": range(1, len(UPPER_BOUNDS) + 1)}, {"grade": pl.Int8})
        held = self.positions.group_by("grade").agg(self._summary())
        table = grades.join(held, on="grade", how="left", maintain_order="left")
        return table.with_columns(pl.exclude("pd").fill_null(0))

    @property
    def by_industry(self) -> pl.DataFrame:
        """`industry` (null where unknown) and the summary, the largest expected loss first."""
        table = self.positions.group_by("industry", maintain_order=True).agg(self._summary())
        return table.sort("expected_loss", "exposure", descending=True, maintain_order=True)

    @property
    def unscored(self) -> pl.DataFrame:
        """`firm, name, status, exposure` of every holding without a PD, the largest first."""
        return self.positions.remove(_SCORED).select("firm", "name", "status", "exposure")

    def _summary(self) -> list[pl.Expr]:
        exposure = pl.col("exposure")
        scored = exposure.filter(_SCORED).sum()
        return [
            pl.len().alias("holdings"),
            exposure.sum(),
            (exposure.sum() / self.positions["exposure"].sum()).alias("share"),
            scored.alias("scored"),
            exposure.filter(pl.col("alert") == 1).sum().alias("alerted"),
            ((exposure * pl.col("pd")).sum() / scored).fill_nan(None).alias("pd"),
            pl.col("expected_loss").sum(),
        ]


def checked_loss_rate(given: float | None) -> float:
    rate = DEFAULT_LOSS_RATE if given is None else given
    if not 0 <= rate <= 1:
        raise InputError(f"--loss-rate is a share such as 0.45 or 45%, not {rate:g}.")
    return rate


def holdings_of(
    portfolio: pl.DataFrame, watchlist: pl.DataFrame, horizon: int, loss_rate: float | None = None
) -> Holdings:
    """`portfolio` has `firm, exposure, loss_rate`; the argument `loss_rate` fills its gaps."""
    rate = checked_loss_rate(loss_rate)
    if not portfolio["exposure"].sum():
        raise InputError("The portfolio's exposures add up to nothing.")
    industry = "industry" if "industry" in watchlist.columns else pl.lit(None, pl.String)
    listed = watchlist.select(
        "firm", "name", "status", "grade", "alert", pd=pd_column(horizon), industry=industry
    )
    loss = pl.col("expected_loss")
    positions = (
        portfolio.join(listed, on="firm", how="left")
        .with_columns(pl.col("status").fill_null("absent"), pl.col("loss_rate").fill_null(rate))
        .with_columns(expected_loss=pl.col("exposure") * pl.col("loss_rate") * pl.col("pd"))
        .sort(-loss, -pl.col("exposure"), "firm", nulls_last=True)
        .select(
            *("firm", "name", "industry", "status", "exposure", "loss_rate", "pd", "grade"),
            *("alert", "expected_loss"),
            share_of_loss=(loss / loss.sum()).fill_nan(0),
        )
    )
    if (positions["status"] == "absent").all():
        raise InputError(
            f"No firm of the portfolio, such as {positions['firm'][0]}, is in the statements, "
            f"whose codes are like {listed['firm'][0]}. Use the same codes in both."
        )
    return Holdings(positions, horizon, tuple(_notes(portfolio, positions, rate)))


def _notes(portfolio: pl.DataFrame, positions: pl.DataFrame, rate: float) -> list[Note]:
    notes = []
    if without := portfolio["loss_rate"].null_count():
        notes.append(
            info(
                "{count:,} holdings have no loss rate, so {rate:.0%} was assumed "
                "(--loss-rate changes that).",
                count=without,
                rate=rate,
            )
        )
    if len(unscored := positions.remove(_SCORED)):
        notes.append(
            warning(
                "{count:,} holdings, {share:.1%} of the exposure, have no PD and are not in the "
                "expected loss. {distressed:,} of them have met the rule or had an event.",
                count=len(unscored),
                share=float(unscored["exposure"].sum()) / float(positions["exposure"].sum()),
                distressed=int(unscored["status"].is_in(["triggered", "event"]).sum()),
            )
        )
    return notes
