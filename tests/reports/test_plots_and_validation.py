import json
from xml.etree import ElementTree

import polars as pl
import pytest
from scipy.stats import beta

import forewarn as fw
from forewarn.errors import InputError
from forewarn.evaluation.curves import calibration_bins
from forewarn.forecasting.what_if import what_if
from forewarn.reports.charts import shapley
from forewarn.reports.charts.theme import specification
from forewarn.reports.explanation import write_explanation
from forewarn.reports.figures import probability
from forewarn.reports.translation import Translator
from forewarn.reports.validation import write_validation


def steps_of(chart):
    drawn = specification(chart)
    data = drawn["layer"][0]["data"]
    return pl.DataFrame(json.loads(data.get("values") or drawn["datasets"][data["name"]]))


@pytest.fixture(scope="module")
def one(result):
    return result.review.explanation.take([0])


def test_the_waterfall_runs_from_the_median_firm_to_the_pd(one):
    steps = steps_of(shapley.waterfall(one, Translator()))
    assert steps["start"][0] == pytest.approx(one.base[0], abs=1e-3)
    assert steps["end"][-1] == pytest.approx(one.log_odds[0], abs=1e-3)
    assert steps["start"][1:].to_list() == pytest.approx(steps["end"][:-1].to_list(), abs=1e-3)


def test_the_forces_meet_at_the_pd(result):
    one = result.review.explanation.take([100])
    steps = steps_of(shapley.force(one, Translator()))
    raising, lowering = (steps.filter(x) for x in (pl.col("push") > 0, pl.col("push") < 0))
    assert raising["end"].max() == pytest.approx(one.log_odds[0], abs=1e-3)
    assert lowering["end"].min() == pytest.approx(one.log_odds[0], abs=1e-3)
    assert steps["push"].sum() == pytest.approx(one.contributions.sum(), abs=1e-3)


def test_calibration_bins_keep_tied_pds_together_and_have_jeffreys_intervals():
    lines = pl.DataFrame({"pd": [0.01] * 90 + [0.4] * 10, "outcome": [0] * 97 + [1] * 3})
    _, (predicted, observed, low, high) = calibration_bins(lines).rows()
    assert (predicted, observed) == pytest.approx((0.4, 0.3))
    assert (low, high) == pytest.approx(beta.interval(0.95, 3.5, 7.5))


def test_one_firms_page_and_plots(one, result, odd_names, tmp_path):
    changed = what_if(result.model, result.panel, {"cash": "-50%"}, one.keys["firm"][0])
    write_explanation(one, tmp_path, "zh", changed)
    page = (tmp_path / "explanation.html").read_text("utf-8")
    assert odd_names[0] not in page and "&lt;script&gt;" in page
    assert probability(changed.firms["pd_1y_after"][0]) in page
    for name in ("waterfall", "force"):
        words = "".join(ElementTree.parse(tmp_path / f"{name}.svg").getroot().itertext())
        assert f"该企业：{probability(one.pds[0])}" in words


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_pictures(one, tmp_path, name, start):
    write_explanation(one, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_an_unknown_format_is_refused(one, tmp_path):
    with pytest.raises(InputError, match=r"\.svg"):
        write_explanation(one, tmp_path / "a.doc")


@pytest.mark.parametrize(("origin", "in_sample"), [(2018, False), (None, True)])
def test_the_validation_page_shows_its_figures(odd_panel, odd_names, tmp_path, origin, in_sample):
    model = fw.fit(odd_panel, "roa", origin=origin, horizons=[1])
    validation = fw.validate(model, odd_panel)
    write_validation(validation, tmp_path)
    page = (tmp_path / "validation.html").read_text("utf-8")
    assert ("No verdict" in page) == in_sample
    assert f"{validation.headline.filter(test='auc')['value'].item():.3f}" in page
    assert all(digest in page for digest in odd_panel.hashes.values())
    assert odd_names[3] not in page
    assert len(pl.read_csv(tmp_path / "tests.csv", infer_schema=False)) == len(validation.tests)
    assert json.loads((tmp_path / "card.json").read_text("utf-8"))["method"] == "roa"
