from dataclasses import replace

import numpy as np
import pytest

from forewarn.learners.nets import starts, steps
from forewarn.learners.nets.engine import Recipe, Run, examples, train, train_together
from forewarn.learners.nets.layout import Layout
from forewarn.learners.nets.schedule import Schedule

NONE = np.arange(0)


def flat(network):
    return Layout.of(network).flatten(network)


def test_a_step_follows_the_finite_difference_gradient_through_masks_and_attention():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(50, 6)), rng.random((50, 3)) < [0.6, 0.6, 1]])
    y = rng.integers(2, size=50)
    layout = Layout.of(starts.recurrent(3, 2, (3,), "tanh", rng, attention=True))
    vector = rng.normal(scale=0.5, size=len(layout.is_weight()))

    def loss(vector):
        scores = layout.build(vector)(X)
        penalty = (0.01 * np.abs(vector) + 0.05 * vector**2) @ layout.is_weight()
        return np.mean((1 + 2 * y) * (np.logaddexp(0, scores) - y * scores)) + penalty

    nudges = 1e-6 * np.eye(len(vector))
    slopes = [(loss(vector + nudge) - loss(vector - nudge)) / 2e-6 for nudge in nudges]
    recipe = Recipe(optimizer="sgd", rate=1.0, epochs=1, l1=0.01, l2=0.1, event_weight=3)
    room = starts.recurrent(3, 2, (8,), "tanh", rng, attention=True)
    run = Run(layout.build(vector), np.arange(50), NONE, recipe, 0, room)
    ((stepped, _),) = train(examples(X, y), [run])
    np.testing.assert_allclose(vector - flat(stepped), slopes, atol=2e-6)


def test_runs_in_step_match_runs_alone_and_share_compiled_code(firms):
    pool = examples(*firms(6000))
    room = starts.feed_forward(4, (8,), "relu", np.random.default_rng(0))
    runs = [
        Run(
            starts.feed_forward(4, (units,), "relu", np.random.default_rng(units)),
            np.arange(rows),
            np.arange(5500, 6000),
            Recipe(epochs=epochs, rate=0.1 / units, dropout=1 / units),
            units,
            room,
        )
        for units, rows, epochs in [(8, 5000, 2), (5, 300, 4), (3, 40, 3)]
    ]
    alone = train(pool, runs[:1])
    compiled = steps._descend._cache_size()
    alone += train(pool, runs[1:])
    assert steps._descend._cache_size() == compiled
    for one, other in zip(alone, train_together(pool, runs), strict=True):
        np.testing.assert_allclose(flat(one.network), flat(other.network), atol=1e-5)
        np.testing.assert_allclose(one.history, other.history, rtol=1e-4)


def test_padding_to_a_wider_network_changes_nothing(firms):
    pool, rng = examples(*firms()), np.random.default_rng(0)
    start, room = (starts.feed_forward(4, (units,), "relu", rng) for units in (3, 8))
    run = Run(start, np.arange(1500), NONE, Recipe(epochs=5, l1=1e-3, clip=0.1, dropout=0.2), 0)
    exact, padded = train(pool, [run, replace(run, room=room)])
    np.testing.assert_allclose(flat(exact.network), flat(padded.network), atol=1e-5)


@pytest.mark.parametrize(("patience", "epochs"), [(15, 21), (0, 300)])
def test_an_early_stop_also_comes_when_the_rate_has_vanished(patience, epochs):
    schedule = Schedule(0.1, epochs=300, patience=patience, plateau=5)
    while not schedule.finished:
        schedule.close_epoch(0, 1 - 1e-9 * len(schedule.history.rate))
    assert len(schedule.history.rate) == epochs


def test_the_plateau_schedule_cuts_after_five_epochs_without_gain():
    schedule = Schedule(0.1, epochs=14, plateau=5)
    for loss in [1, 0.9, *[0.89995] * 10, 0.5, 0.5]:
        assert not schedule.finished
        assert schedule.close_epoch(0, loss)
    assert schedule.finished
    assert schedule.history.rate == pytest.approx([0.1] * 7 + [0.02] * 5 + [0.004] * 2)
