from dataclasses import dataclass, fields

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from forewarn.errors import InputError
from forewarn.learners.nets.autoencoder import PsoSdae, Sdae
from forewarn.learners.nets.backprop import Backprop
from forewarn.learners.nets.dense import Mlp, fit_outputs
from forewarn.learners.nets.holding import thin_fold
from forewarn.learners.nets.recurrent import AttentionLstm, Lstm
from forewarn.learners.nets.searched import AttentionLstmMowoa, AttentionLstmWoa
from forewarn.learners.parts.packing import pack, unpack
from forewarn.learners.splitting import Fold, Splitter
from forewarn.tasks.parallel import workers

SEARCH = {"window": 2, "most_layers": 1, "whales": 4, "iterations": 2, "seeds": 1}
LEARNERS = pytest.mark.parametrize(
    ("kind", "options"),
    [
        (Mlp, {}),
        (Lstm, {"window": 2}),
        (AttentionLstm, {"window": 2}),
        (AttentionLstmWoa, SEARCH),
        (AttentionLstmMowoa, SEARCH),
        (Backprop, {"patience": 6}),
        (Sdae, {"hidden": 8}),
        (PsoSdae, {"hidden": 8}),
    ],
)


@dataclass(frozen=True)
class LastRows(Splitter):
    def holdout(self, y, seed, share=0.2):
        return Fold(*np.split(np.arange(len(y)), [len(y) - 300]))


@LEARNERS
def test_learns_and_scores_alike_when_packed_or_alone(kind, options, firms):
    learner = kind(**options).fit(*firms())
    X, y = firms(seed=1)
    X[::50, 1] = np.nan
    scores = learner.decision_function(X)
    assert roc_auc_score(y, scores) > 0.95
    assert len(learner.history_.training) == len(learner.history_.validation) > 1
    arrays = []
    restored = unpack(pack(learner.scorer_, arrays), arrays)
    np.testing.assert_array_equal(restored(X), scores)
    np.testing.assert_allclose([restored(row[None])[0] for row in X[:5]], scores[:5], atol=1e-9)


@LEARNERS
def test_sixty_rows_and_eight_events_are_enough(kind, options):
    rng = np.random.default_rng(0)
    y = (np.arange(120) % 60 < 8).astype(int)
    X = rng.normal(size=(120, 4)) + 2 * y[:, None]
    learner = kind(**options).fit(X[:60], y[:60])
    assert roc_auc_score(y[60:], learner.decision_function(X[60:])) > 0.9


@LEARNERS
def test_a_paper_preset_names_only_options(kind, options):
    assert set(kind.presets["paper"]) <= {field.name for field in fields(kind)} | {"fill", "inputs"}


@pytest.mark.parametrize(
    "learner",
    [Mlp(epochs=3, patience=0, plateau=0, sampler="smote"), Sdae(hidden=8, steps=100, patience=0)],
)
def test_held_out_outcomes_train_nothing(learner, firms):
    X, y = firms()
    flipped = np.concatenate([y[:-300], 1 - y[-300:]])
    scores, losses = [], []
    for outcomes in (y, flipped):
        learner.fit(X, outcomes, LastRows.independent(len(y)))
        scores.append(learner.decision_function(X))
        losses.append(learner.history_.validation[-1])
    np.testing.assert_array_equal(*scores)
    assert losses[0] < losses[1]


def test_early_stopping_returns_the_best_epoch_on_untouched_rows(firms):
    X, y = firms()
    mlp = Mlp(seeds=1, sampler="smote").fit(X, y, LastRows.independent(len(y)))
    scores, history = mlp.decision_function(X[-300:]), mlp.history_
    losses = np.logaddexp(0, scores) - y[-300:] * scores
    as_balanced_as_training = np.mean([losses[y[-300:] == label].mean() for label in (0, 1)])
    assert as_balanced_as_training == pytest.approx(history.validation.min(), rel=1e-5)
    assert len(history.validation) == history.validation.argmin() + 1 + mlp.patience


def test_candidates_stop_on_balanced_loss_but_are_judged_at_the_true_base_rate(firms):
    X, y = firms()
    options = {**SEARCH, "whales": 1, "iterations": 0, "search_rows": 0, "search_epochs": 100}
    learner = AttentionLstmWoa(**options, sampler="smote")
    learner.fit(X, y, LastRows.independent(len(y)))
    # With every row and epoch, the one candidate is trained just as the final network is.
    alerts, events = learner.decision_function(X[-300:]) > 0, y[-300:] == 1
    assert learner.chosen_.recall == pytest.approx(alerts[events].mean())
    assert learner.chosen_.precision == pytest.approx(events[alerts].mean())


@pytest.mark.parametrize("options", [{}, {"balanced": False, "sampler": "smote"}])
def test_a_balanced_bp_stops_on_balanced_error(options, firms):
    X, y = firms()
    bp = Backprop(patience=3, **options).fit(X, y, LastRows.independent(len(y)))
    errors = (bp.decision_function(X[-300:]) / 4 + 0.5 - y[-300:]) ** 2
    balanced = np.mean([errors[y[-300:] == label].mean() for label in (0, 1)])
    assert balanced == pytest.approx(bp.history_.validation.min(), rel=1e-4)


def test_a_seed_gives_the_same_networks_in_workers(firms):
    X, y = firms()
    with workers(2):
        apart = Mlp(seeds=2, epochs=5).fit(X, y)
    here = Mlp(seeds=2, epochs=5).fit(X, y)
    np.testing.assert_array_equal(apart.decision_function(X), here.decision_function(X))
    first, second = (network(X) for network in here.networks_)
    assert not np.allclose(first, second)


def test_a_single_event_trains_without_a_holdout_and_says_so(firms):
    X, _ = firms(40)
    mlp = Mlp(epochs=5).fit(X, np.arange(40) == 0)
    assert np.isnan(mlp.history_.validation).all()
    assert [note.level for note in mlp.notes_] == ["warning"]


def test_the_first_papers_preset_learns_and_cuts_its_rate(firms):
    X, y = firms(3000)
    options = {name: value for name, value in Lstm.presets["paper"].items() if name != "fill"}
    lstm = Lstm(**options | {"window": 2, "hidden": 8, "rate": 3.0, "epochs": 70}).fit(X, y)
    assert roc_auc_score(y, lstm.decision_function(X)) > 0.95
    rates = np.unique(lstm.history_.rate)
    assert len(lstm.history_.rate) == 70
    np.testing.assert_allclose(rates[:-1] / rates[1:], np.full(max(len(rates) - 1, 1), 0.2))


def test_an_absent_period_is_masked_and_gets_no_attention(firms):
    X, y = firms()
    X[::3, :2] = np.nan
    learner = AttentionLstm(window=2).fit(X, y)
    shares = learner.attention(X)
    assert shares.indicators.shape == (len(X), 2, 2)
    np.testing.assert_allclose(shares.indicators.sum(axis=2), 1)
    np.testing.assert_allclose(shares.periods.sum(axis=1), 1)
    np.testing.assert_array_equal(shares.periods[:, 0] == 0, np.isnan(X[:, 0]))
    # The first indicator holds all the signal.
    assert shares.indicators[y == 1, 1, 0].mean() > 0.55
    periods, network = learner.scorer_.steps
    prepared = periods(X[::3])
    prepared[:, :2] = 9
    np.testing.assert_allclose(network(prepared), learner.decision_function(X[::3]))


def test_outputs_share_a_network_and_ignore_masked_targets(firms):
    X, y = firms()
    known = np.arange(len(y)) % 2 == 0
    targets = np.column_stack([y, np.where(known, 1 - y, np.nan), X[:, 1]])
    event, survival, value = fit_outputs(Mlp(seeds=1), X, targets, continuous=[2])
    assert roc_auc_score(y, event(X)) > 0.95
    assert np.mean(survival(X) > 0) == pytest.approx(1 - y.mean(), abs=0.05)
    assert np.mean((value(X) - X[:, 1]) ** 2) < 0.1


def test_the_pareto_set_is_undominated_told_and_picked_from(firms):
    X, y = firms()
    learner = AttentionLstmMowoa(**SEARCH).fit(X, y)
    front = learner.pareto_
    assert len(front) > 1
    assert np.all(np.diff([member.recall for member in front]) < 0)
    assert np.all(np.diff([member.precision for member in front]) > 0)
    assert learner.chosen_.f2 == max(candidate.f2 for candidate in learner.candidates_)
    assert [note.values.get("pick") for note in learner.notes_[:-1]] == list(range(len(front)))
    refitted = learner.settled().fit(X, y)
    assert type(refitted) is AttentionLstm
    np.testing.assert_array_equal(refitted.decision_function(X), learner.decision_function(X))
    assert AttentionLstmMowoa(**SEARCH, pick="precision").fit(X, y).chosen_ == front[-1]
    assert AttentionLstmMowoa(**SEARCH, pick="0").fit(X, y).chosen_ == front[0]
    with pytest.raises(InputError, match=f"positions 0 to {len(front) - 1}"):
        AttentionLstmMowoa(**SEARCH, pick="99").fit(X, y)


def test_pretraining_rebuilds_each_layers_input_sparsely_without_the_outcomes(firms):
    X, y = firms()
    options = {"hidden": (8, 8), "sparsity_penalty": 0.1, "steps": 50, "validation_share": 0}
    first, second = (Sdae(**options).fit(X, outcomes) for outcomes in (y, 1 - y))
    assert len(first.pretraining_) == 2
    for one, other in zip(first.pretraining_, second.pretraining_, strict=True):
        np.testing.assert_array_equal(one.training, other.training)
        assert one.training[-1] < 0.5 * one.training[0]
    rescale, network = first.scorer_.steps
    assert network.layers[0](rescale(X)).mean() < 0.35


def test_the_swarm_lowers_the_held_out_error_of_the_start(firms):
    X, y = firms()
    options = {"hidden": 8, "spread": 2.0, "pretrain_steps": 0, "base_rate_start": False}
    learner = PsoSdae(**options, steps=50, rate=1e-9).fit(X, y, LastRows.independent(len(y)))
    trace = learner.swarm_trace_
    assert trace[-1] < 0.6 * trace[0]
    error = np.mean((learner.predict_proba(X[-300:])[:, 1] - y[-300:]) ** 2)
    assert error == pytest.approx(trace[-1], rel=1e-3)


def test_under_a_sampler_the_swarm_weighs_held_out_classes_alike(firms):
    X, y = firms()
    options = {"hidden": 8, "pretrain_steps": 0, "base_rate_start": False, "sampler": "smote"}
    learner = PsoSdae(**options, steps=50, rate=1e-9, iterations=3, search_rows=0)
    learner.fit(X, y, LastRows.independent(len(y)))
    errors = (learner.predict_proba(X[-300:])[:, 1] - y[-300:]) ** 2
    balanced = np.mean([errors[y[-300:] == label].mean() for label in (0, 1)])
    assert balanced == pytest.approx(learner.swarm_trace_[-1], rel=1e-3)


def test_thinning_keeps_the_events_and_the_base_rate():
    y = (np.arange(5000) % 50 == 0).astype(int)
    fold = Fold(np.arange(4000), np.arange(4000, 5000))
    X, kept, weights, sides = thin_fold(np.arange(5000), y, fold, 300, 0)
    for rows, before in zip(sides, fold, strict=True):
        assert (len(rows), kept[rows].sum()) == (300, y[before].sum())
        assert np.isin(X[rows], before).all()
        assert np.average(kept[rows], weights=weights[rows]) == pytest.approx(0.02)


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        (Mlp(dropout=1.0), "dropout=1.0"),
        (Mlp(hidden=(8, 0)), "hidden="),
        (Mlp(hidden=()), "hidden="),
        (Mlp(batch=2.5), "batch=2.5"),
        (Lstm(window=3), "window=3"),
        (AttentionLstmMowoa(pick="auc"), "pick=auc"),
        (Backprop(trainer="adam"), "trainer=adam"),
        (Backprop(trainer="gd", rate=1e6), "diverged"),
        (Mlp(rate=1e30, seeds=1), "diverged"),
    ],
)
def test_bad_options_are_named(learner, words, firms):
    with pytest.raises(InputError, match=words):
        learner.fit(*firms(200))
