"""Time a default SBV fit on China, beside the same recipe written plainly with scikit-learn,
imbalanced-learn and XGBoost.

FOREWARN_DATA=... python benchmarks/speed/sbv.py [ORIGIN]

Both sides have the same inputs, folds, samples, settings and votes, and a process per core. The
peer's SAGA keeps its default of 100 passes, converged or not.
"""

import os
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler, TomekLinks
from joblib import Parallel, delayed
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, QuantileTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import forewarn as fw
from forewarn.forecasting.lessons import build_lesson, told_of_columns
from forewarn.indicators.selection import InputChoice, choose_inputs
from forewarn.learners.ensembles.members import FAMILIES, Members
from forewarn.learners.ensembles.sbv import Sbv, votes
from forewarn.learners.splitting import Splitter

CHINA = Path(os.environ["FOREWARN_DATA"]) / "china"
HORIZON = 3
RECIPE = Members(FAMILIES, "none", Sbv.trees, seed=0)

Scorer = Callable[[np.ndarray], np.ndarray]


def plain_member(family: str, draw: int, rows: int) -> BaseEstimator:
    settings = RECIPE.settings(family, Sbv.bags)[draw]
    same = RECIPE.learner(family, settings, rows, draw)
    if family == "elastic-net":
        return LogisticRegression(C=same.C, l1_ratio=same.l1_ratio, solver="saga", tol=1e-3)
    if family == "forest":
        return RandomForestClassifier(
            same.trees,
            criterion="entropy",
            max_depth=same.depth,
            min_samples_leaf=same.leaf_rows,
            max_features=same.features or "sqrt",
            max_samples=min(same.rows_per_tree, rows),
        )
    return XGBClassifier(
        n_estimators=same.trees,
        max_depth=same.depth,
        learning_rate=same.rate,
        subsample=same.row_share,
        colsample_bytree=same.feature_share,
        min_child_weight=same.leaf_weight,
        reg_lambda=same.l2,
        max_bin=64,
        n_jobs=1,
    )


def fit_each_family(X: np.ndarray, y: np.ndarray, draw: int) -> list[BaseEstimator]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        members = (plain_member(family, draw, len(y)) for family in FAMILIES)
        return [member.set_params(random_state=draw).fit(X, y) for member in members]


def fit_stacked(X: np.ndarray, y: np.ndarray) -> list[BaseEstimator]:
    cleaned = TomekLinks().fit_resample(X, y)
    return fit_each_family(*SMOTE(random_state=0).fit_resample(*cleaned), draw=0)


def fit_bagged(X: np.ndarray, y: np.ndarray) -> list[BaseEstimator]:
    members = []
    for bag, ratio in enumerate(np.linspace(0, Sbv.over_ratio, Sbv.bags)):
        size = max(int(y.sum()), round(ratio * len(y)))
        up = RandomOverSampler(sampling_strategy={1: size}, random_state=bag).fit_resample(X, y)
        members += fit_each_family(*RandomUnderSampler(random_state=bag).fit_resample(*up), bag)
    return members


def probabilities(members: list[BaseEstimator], X: np.ndarray) -> np.ndarray:
    return np.column_stack([member.predict_proba(X)[:, 1] for member in members])


class PlattSvm(ClassifierMixin, BaseEstimator):
    """One fit, where `CalibratedClassifierCV` would make five."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> PlattSvm:
        counts = np.bincount(y)
        svm = SVC(gamma=0.02, class_weight=dict(enumerate(counts.min() / counts)))
        self.svm_ = make_pipeline(StandardScaler(), svm).fit(X, y)
        margins = self.svm_.decision_function(X)[:, None]
        self.platt_ = LogisticRegression(class_weight="balanced").fit(margins, y)
        self.classes_ = self.platt_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.platt_.predict_proba(self.svm_.decision_function(X)[:, None])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)


def log_odds(shares: np.ndarray) -> np.ndarray:
    return logit(shares.clip(1e-4, 1 - 1e-4))


TOPS = {
    "stack-logit": LogisticRegression(class_weight="balanced"),
    "stack-tree": DecisionTreeClassifier(
        criterion="entropy", max_depth=4, min_weight_fraction_leaf=0.05, class_weight="balanced"
    ),
    "stack-svm": PlattSvm(),
}


def fit_top(name: str, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> tuple:
    top = make_pipeline(FunctionTransformer(log_odds), clone(TOPS[name]))
    folds = StratifiedGroupKFold(3)
    held_out = cross_val_predict(top, X, y, groups=groups, cv=folds, method="predict_proba")
    return top.fit(X, y), held_out[:, 1]


def best_g_mean(y: np.ndarray, scores: np.ndarray) -> float:
    false_rate, recall, _ = roc_curve(y, scores)
    return float(np.sqrt(recall * (1 - false_rate)).max())


def fit_plainly(raw: np.ndarray, y: np.ndarray, splitter: Splitter) -> Scorer:
    """It is spared the return voter, which costs next to nothing."""
    prepare = make_pipeline(
        QuantileTransformer(n_quantiles=65, output_distribution="normal", random_state=0),
        SimpleImputer(strategy="median", keep_empty_features=True),
        FunctionTransformer(lambda X: X.clip(-3, 3)),
    )
    X, folds = prepare.fit_transform(raw), splitter.folds(y, Sbv.folds, 0)
    stages = [np.arange(len(y)), *(fold.train for fold in reversed(folds))]
    fits = Parallel(-1)(
        delayed(fit)(X[rows], y[rows]) for fit in (fit_stacked, fit_bagged) for rows in stages
    )
    (stacked, *stacked_folds), (bagged, *bagged_folds) = fits[: len(stages)], fits[len(stages) :]
    first, bags = (
        np.vstack(
            [
                probabilities(fit, X[fold.held_out])
                for fit, fold in zip(by_fold[::-1], folds, strict=True)
            ]
        )
        for by_fold in (stacked_folds, bagged_folds)
    )
    rows = np.concatenate([fold.held_out for fold in folds])
    truth = y[rows]
    tops = Parallel(-1)(
        delayed(fit_top)(name, first, truth, splitter.groups[rows]) for name in TOPS
    )
    g_means = np.sqrt((bags[truth == 1] > 0.5).mean(0) * (bags[truth == 0] <= 0.5).mean(0))
    weights = logit(g_means.clip(0.01, 0.99)).clip(0.05)

    def vote(shares: dict[str, float], bags: np.ndarray, stacks: list) -> np.ndarray:
        voters = dict(zip(TOPS, stacks, strict=True))
        for at, family in enumerate(FAMILIES):
            voters[f"bv-{family}"] = bags[:, at::3] @ weights[at::3] / weights[at::3].sum()
        return sum(share * voters[name] for name, share in shares.items())

    held_out = [scores for _, scores in tops]
    best = max(votes(False), key=lambda one: best_g_mean(truth, vote(one.shares, bags, held_out)))

    def score(new: np.ndarray) -> np.ndarray:
        X = prepare.transform(new)
        stacks = probabilities([top for top, _ in tops], probabilities(stacked, X))
        return vote(best.shares, probabilities(bagged, X), list(stacks.T))

    return score


def fit_ours(learner: Sbv, X: np.ndarray, y: np.ndarray, splitter: Splitter) -> Scorer:
    scorer = clone(learner).fit(X, y, splitter).scorer_
    return lambda new: expit(scorer(new))


def main(origin: int) -> None:
    panel = fw.read(
        CHINA / "statements.csv.gz",
        rule="st",
        first_event_only=True,
        prices=CHINA / "monthly_close.csv.gz",
        index=CHINA / "index_monthly_close.csv",
    )
    inputs, _ = choose_inputs(
        panel.as_of(origin), panel.as_of(origin).labels(HORIZON), InputChoice()
    )
    lesson = build_lesson(panel, inputs, {HORIZON: panel.labels(HORIZON)})
    rows, labels = lesson.labelled(HORIZON), lesson.labels[HORIZON].astype(int)
    years = lesson.splitter.times[rows]
    train, test = rows[years + HORIZON <= origin], rows[years == origin]
    print(f"{len(train)} rows, {lesson.X.shape[1]} inputs, {labels[train].sum()} events\n")
    print(f"| Fit | Seconds | Ratio | AUC in {origin} | Average precision |")
    print("| --- | --- | --- | --- | --- |")
    fits = {"forewarn": partial(fit_ours, told_of_columns(Sbv(), inputs)), "Plain": fit_plainly}
    seconds = {}
    for name, fit in fits.items():
        # A small fit first starts the workers and loads their libraries.
        for part in (train[:: max(1, len(train) // 2500)], train):
            start = time.perf_counter()
            scorer = fit(lesson.X[part], labels[part], lesson.splitter_of(HORIZON, part))
            seconds[name] = time.perf_counter() - start
        pair = labels[test], scorer(lesson.X[test])
        print(
            f"| {name} | {seconds[name]:.1f} | {seconds[name] / seconds['forewarn']:.1f} "
            f"| {roc_auc_score(*pair):.3f} | {average_precision_score(*pair):.3f} |"
        )


if __name__ == "__main__":
    # Imported by name, so that the peer's workers can rebuild the classes defined here.
    import_module(Path(__file__).stem).main(int(sys.argv[1]) if sys.argv[1:] else 2016)
