import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from forewarn.learners.foreign import FittedEstimator
from forewarn.learners.parts.blend import Blend, Chain, SideBySide
from forewarn.learners.parts.linear import Calibrator, Linear
from forewarn.learners.parts.packing import pack, unpack
from forewarn.learners.parts.preparation import Rescale, Select
from forewarn.learners.scaling import fit_scaling

X = np.random.default_rng(0).normal(size=(50, 4)).astype(np.float32)


def member(columns, bias):
    scale = fit_scaling(X[:, columns], "normal")
    return Chain((Select(np.array(columns)), scale, Linear(np.array([1.0, -2.0]), bias)))


def count_calls(monkeypatch, kind):
    calls, original = [], kind.__call__
    monkeypatch.setattr(kind, "__call__", lambda *given: calls.append(1) or original(*given))
    return calls


@pytest.mark.parametrize("saved", [False, True])
def test_what_scorers_have_in_common_is_computed_once(monkeypatch, saved):
    a, b, c = member([0, 1], 0.0), member([0, 1], 1.0), member([2, 3], 0.0)
    scorers = (
        Blend((a, c), np.array([0.3, 0.7])),
        Chain((Blend((b, member([2, 3], 0.0)), np.array([0.5, 0.5])), Calibrator(2.0, 0.0))),
    )
    if saved:
        arrays = []
        scorers = unpack(pack(scorers, arrays), arrays)
    expected = np.column_stack([0.3 * a(X) + 0.7 * c(X), b(X) + c(X)])
    rescales, lines = count_calls(monkeypatch, Rescale), count_calls(monkeypatch, Linear)
    assert SideBySide(scorers)(X) == pytest.approx(expected)
    assert (len(rescales), len(lines)) == (2, 3)


@pytest.mark.parametrize("rows", [0, 1, 20_000])
def test_one_part_on_different_inputs_gives_each_its_own_output(rows):
    many, line = np.random.default_rng(1).normal(size=(rows, 2)), Linear(np.ones(1), 0.0)
    both = SideBySide(tuple(Chain((Select(np.array([at])), line)) for at in (0, 1)))
    np.testing.assert_array_equal(both(many), many)


def test_a_users_estimators_are_never_taken_for_each_other():
    first, second = (FittedEstimator(GaussianNB().fit(X, X[:, at] > 0)) for at in (0, 1))
    np.testing.assert_array_equal(SideBySide((first, second))(X).T, [first(X), second(X)])
