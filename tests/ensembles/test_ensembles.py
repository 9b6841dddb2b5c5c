from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from forewarn.errors import InputError, TooLittleData
from forewarn.learners.ensembles.bagging_vote import BaggingVote
from forewarn.learners.ensembles.ensemble import GivenValidation
from forewarn.learners.ensembles.members import Stacked
from forewarn.learners.ensembles.sbv import Sbv
from forewarn.learners.ensembles.stacking import Stacking
from forewarn.learners.parts.packing import pack, unpack

KINDS = pytest.mark.parametrize("kind", [Stacking, BaggingVote, Sbv])


def tiny(rows=60, events=8):
    y = np.arange(rows) < events
    return np.random.default_rng(0).normal(size=(rows, 3)) + 2 * y[:, None], y.astype(int)


@pytest.mark.parametrize(
    "learner",
    [Stacking(trees=2), BaggingVote(trees=2, bags=1), Sbv(trees=2, bags=1, stack_sampler="under")],
    ids=repr,
)
def test_scikit_learn_checks(learner):
    check_estimator(learner, on_skip=None)


@KINDS
def test_learns_validates_forward_and_survives_packing(kind, market):
    X, y, splitter = market()
    learner = kind(trees=10).fit(X, y, splitter)
    new, outcomes, _ = market(seed=1)
    assert roc_auc_score(outcomes, learner.decision_function(new)) > 0.85
    held_out = ~np.isnan(learner.held_out_scores_)
    assert splitter.times[held_out].min() > splitter.times[~held_out].max()
    assert roc_auc_score(y[held_out], learner.held_out_scores_[held_out]) > 0.8
    arrays = []
    restored = unpack(pack(learner.scorer_, arrays), arrays)
    np.testing.assert_array_equal(restored(new), learner.decision_function(new))
    assert any(f"{y.sum()} events and {len(y) - y.sum()} other" in str(n) for n in learner.notes_)


@KINDS
def test_held_out_scores_find_nothing_in_noise(kind, market):
    X, y, splitter = market(signal=0.0)
    learner = kind(trees=10).fit(X, y, replace(splitter, times=None))
    assert roc_auc_score(y, learner.held_out_scores_) < 0.58


def test_tuned_members_score_a_year_from_outcomes_known_by_then(market):
    X, y, splitter = market()
    splitter = replace(splitter, gap=2)
    first = splitter.folds(y, 3, 0)[0]
    unknown = splitter.times + 2 > splitter.times[first.held_out].min()
    shuffled = y.copy()
    for year in np.unique(splitter.times[unknown]):
        shuffled[splitter.times == year] = np.roll(y[splitter.times == year], 1)
    before, after = (
        Stacking(trees=4, draws=2, inner_folds=2).fit(X, outcomes, splitter)
        for outcomes in (y, shuffled)
    )
    for name in ("elastic-net", "forest", "xgboost"):
        scores = [learner.held_out_scores_of(name) for learner in (before, after)]
        np.testing.assert_array_equal(scores[0][first.held_out], scores[1][first.held_out])
        assert not np.array_equal(*scores, equal_nan=True)


def test_the_search_keeps_the_best_settings(market):
    class Rigged(Stacked):
        def settings(self, family, count):
            return [{"depth": depth, "leaf_rows": 10} for depth in (0, 6, 0)]

    X, y, splitter = market()
    search = Rigged(("forest",), "smote", trees=3, seed=0, draws=3, inner_folds=3)
    (member,) = search.fit(np.nan_to_num(X), y, splitter, [])
    assert roc_auc_score(y, member(np.nan_to_num(X))) > 0.85


def test_given_validation_rows_rank_the_votes_and_train_nothing(market):
    X, y, splitter = market()
    last = splitter.times >= 6
    given = GivenValidation(splitter.groups, splitter.times, splitter.gap, validation=last)
    honest, flipped = (
        Sbv(trees=4, bags=2, return_column=3).fit(X, outcomes, given) for outcomes in (y, y ^ last)
    )
    np.testing.assert_array_equal(np.isnan(honest.held_out_scores_), ~last)
    for name in list(honest.combinations_)[::9]:
        scores = honest.scorer_of(name)(X[last])
        np.testing.assert_allclose(honest.held_out_scores_of(name)[last], scores, atol=1e-9)
        np.testing.assert_array_equal(flipped.scorer_of(name)(X[last]), scores)
    assert honest.ranking()["g_mean"][0] > 0.75 > flipped.ranking()["g_mean"][0]


@pytest.mark.parametrize("sampler", ["none", "smote", "up-down", "tomek-smote"])
@pytest.mark.parametrize("kind", [Stacking, BaggingVote])
def test_sixty_rows_and_eight_events_are_enough_under_any_sampler(kind, sampler):
    X, y = tiny()
    X[0, 0] = np.nan
    learner = kind(trees=5, folds=2, sampler=sampler, scaling="none").fit(X, y)
    assert roc_auc_score(y, learner.held_out_scores_) > 0.85


def test_the_papers_nesting_shrinks_to_the_events_there_are():
    X, y = tiny()
    learner = Sbv(**Sbv.presets["paper"] | {"trees": 2, "draws": 2, "bags": 2}).fit(X, y)
    votes = learner.ranking().filter(pl.col("family").str.starts_with("SBV"))
    assert learner.operating_point("balanced") == (votes["name"][0], 0.0)
    assert votes["g_mean"][0] > 0.85


@pytest.mark.parametrize(
    ("learner", "name"),
    [
        (Stacking(top="svm"), "stack-svm"),
        (Stacking(top="tree"), "stack-tree"),
        (BaggingVote(variant="forest"), "bv-forest"),
    ],
)
def test_options_choose_the_variant(learner, name):
    X, y = tiny()
    learner.set_params(trees=3).fit(X, y)
    assert learner.chosen_ == name
    assert learner.score(X, y) > 0.8


def test_a_fold_with_one_event_is_named_with_its_count():
    with pytest.raises(TooLittleData, match=r"In fold 2 of 2: SMOTE .* has 1"):
        Stacking(trees=2).fit(*tiny(events=2))


@pytest.mark.parametrize("option", [{"folds": 1}, {"bags": 0}, {"floor": 2}, {"return_column": 9}])
def test_options_out_of_range_are_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        Sbv(**option).fit(*tiny())


def test_a_folds_scores_are_put_on_the_scale_of_the_final_members(market):
    X, y, splitter = market(firms=400)
    fold = splitter.folds(y, Stacking.folds, 0)[0]
    learner = Stacking(trees=10).fit(X, y, replace(splitter, latest=X[fold.held_out]))
    held_out = learner.held_out_scores_of("xgboost")[fold.held_out]
    final = learner.scorer_of("xgboost")(X[fold.held_out])
    assert (held_out.mean(), held_out.std()) == pytest.approx((final.mean(), final.std()), abs=1e-3)
    assert not np.allclose(held_out, final, atol=0.01)
