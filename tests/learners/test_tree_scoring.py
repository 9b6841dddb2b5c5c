import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from forewarn.learners.tree_export import from_sklearn


@pytest.mark.parametrize("leaves", [2, 31, 32, 33])
@pytest.mark.parametrize("shape", ["bushy", "left", "right"])
@pytest.mark.parametrize("rows", [0, 1, 300])
def test_trees_on_either_side_of_the_sieves_limit_match_scikit_learn(leaves, shape, rows):
    random = np.random.default_rng(leaves)
    if shape == "bushy":
        X, y, weights = random.normal(size=(500, 3)), random.integers(2, size=500), None
        X[random.random(X.shape) < 0.1] = np.nan
    else:
        # Each split peels off one row, so the tree is as deep as it can be.
        steps = np.arange(leaves)
        X, y, weights = (steps if shape == "left" else -steps)[:, None] * 1.0, steps % 2, 1.5**steps
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y, weights)
    assert tree.get_n_leaves() == leaves
    assert shape == "bushy" or tree.get_depth() == leaves - 1
    trees, asked = from_sklearn([tree, tree]), np.resize(X, (300, X.shape[1]))
    expected = trees.log_odds_of(tree.predict_proba(asked)[:rows, 1])
    np.testing.assert_allclose(trees(asked[:rows]), expected, atol=1e-5)
