"""Time Shapley values beside shap's PermutationExplainer, at equal error, on the US panel.

    FOREWARN_DATA=... python benchmarks/speed/explanations.py [METHODS [FIRMS]]

Both sides play the same game on the same scoring code: indicators, against the median firm. The
error is the root mean square distance from a run of 1,024 walks, over that run's own size. shap
gets as many evaluations as it needs for our error, up to 128 walks, and a process per core; we have
a thread per core. A method may also be the path of a model that was fitted on this panel.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import shap
from joblib import Parallel, cpu_count, delayed

import forewarn as fw
from forewarn.forecasting.explanations.coalitions import WALKS
from forewarn.forecasting.explanations.explanation import explain_rows
from forewarn.forecasting.explanations.players import median_firm, players_of
from forewarn.forecasting.explanations.shapley import share_out

US = Path(os.environ["FOREWARN_DATA"]) / "us"
ORIGIN = 2008
CHECKED = 24
MOST_PAIRS = 64


def by_shap(forecaster, X, references, owners, pairs):
    """Its values and the seconds that they took, not counting shap's compiling."""
    owner, players = owners.argmax(axis=1), owners.shape[1]

    def log_odds(coalitions):
        # A player that has joined holds its row's number, from 1.
        row = int(coalitions.max()) - 1
        return forecaster.log_odds(np.where(coalitions[:, owner] > 0, X[row], references[row]))

    explainer = shap.PermutationExplainer(log_odds, np.zeros((1, players)), seed=0)
    numbered = np.arange(1.0, len(X) + 1)[:, None].repeat(players, axis=1)
    options = {"max_evals": pairs * (2 * players + 1), "batch_size": 10**6, "silent": True}
    explainer(numbered[:1], **options)
    start = time.perf_counter()
    return explainer(numbered, **options).values, time.perf_counter() - start


def shap_on_every_core(forecaster, X, references, owners, pairs):
    shares = np.array_split(np.arange(len(X)), cpu_count())
    tasks = (delayed(by_shap)(forecaster, X[x], references[x], owners, pairs) for x in shares)
    values, seconds = zip(*Parallel(len(shares))(tasks), strict=True)
    return np.concatenate(values), max(seconds)


def compare(model, panel, firms):
    calculator, forecaster = model.calculator(panel), model.forecasters[0]
    candidates = np.flatnonzero(panel.years >= ORIGIN)
    rows = np.random.default_rng(0).choice(candidates, firms, replace=False)
    game = (
        model.inputs.matrix(calculator, rows[:CHECKED]),
        median_firm(model.inputs, calculator, rows[:CHECKED]),
        players_of(model.inputs)[1],
    )
    truth = share_out([forecaster], *game, 1024)[1]

    def error(values):
        return np.linalg.norm(values - truth) / np.linalg.norm(truth)

    start = time.perf_counter()
    ours = error(explain_rows(model, calculator, rows).contributions[:CHECKED])
    seconds, pairs = time.perf_counter() - start, WALKS // 2
    while True:
        values, theirs = shap_on_every_core(forecaster, *game, pairs)
        # Error falls with the square root of the evaluations.
        needed = round(min(pairs * (error(values) / max(ours, 1e-9)) ** 2, MOST_PAIRS))
        if needed <= 1.1 * pairs or pairs == MOST_PAIRS:
            break
        pairs = needed
    theirs *= firms / CHECKED
    short = "over " if needed == pairs == MOST_PAIRS else ""
    return (
        f"{truth.shape[1]} | {ours:.1%} | {seconds:.1f} | {2 * pairs} | {error(values):.1%} | "
        f"{theirs:.0f} | {short}{theirs / seconds:.0f}x"
    )


def main(methods="mlp,lstm,auto", firms=5000):
    panel = fw.read(US / "statements.csv.gz", events=US / "events.csv", unit="millions")
    print(f"Seconds for {firms} firms; shap's are scaled up from {CHECKED}.\n")
    print("| Model | Players | Error | Seconds | shap's walks | Its error | Its seconds | Ratio |")
    print("| --- " * 8 + "|")
    for method in methods.split(","):
        saved = method.endswith(".forewarn")
        model = fw.load(method) if saved else fw.fit(panel, method, origin=ORIGIN, horizons=[1])
        print(f"| {model.provenance.method} | {compare(model, panel, int(firms))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
