"""A WOA search over attention LSTMs and a PSO start, against mealpy driving PyTorch.

python -m benchmarks.speed.swarms --peers PYTHON      (which has mealpy and torch)

The ratio is per network evaluated, so we gain nothing by skipping repeated candidates.
"""

import sys

import numpy as np

from benchmarks.references.contest import contest, parser, print_table
from forewarn.learners.nets import starts
from forewarn.learners.nets.candidates import Space, Trial
from forewarn.learners.nets.engine import examples, judge_weights
from forewarn.learners.nets.layout import Layout
from forewarn.learners.nets.losses import SquaredError
from forewarn.learners.nets.recurrent import AttentionLstm
from forewarn.learners.splitting import Fold
from forewarn.learners.swarms.particles import Particles
from forewarn.learners.swarms.search import search
from forewarn.learners.swarms.whales import Whales
from forewarn.tasks.parallel import workers

SPACE = Space(most_units=64, most_layers=2, most_event_weight=30)


def simulate(rows: int, inputs: int, cut: float) -> dict:
    rng = np.random.default_rng(0)
    health = rng.normal(size=(rows, 1))
    X = 0.6 * health * rng.normal(size=inputs) + 0.8 * rng.normal(size=(rows, inputs))
    y = health[:, 0] + 0.3 * rng.logistic(size=rows) < cut
    return {"X": X.astype(np.float32), "y": y.astype(np.float32)}


def whales(X, y, rows, epochs, size, iterations, cores):
    pool = examples(np.column_stack([X, np.ones(len(X))]), y)
    fold = Fold(*np.split(np.arange(len(X)), [rows]))

    def run(epochs, iterations):
        fixed = {"epochs": epochs, "patience": 0, "plateau": 0}
        alike = np.ones(len(fold.held_out))
        trial = Trial(lambda chosen: AttentionLstm(**chosen._asdict(), **fixed), pool, fold, alike)

        def lost_f1(points):
            return [-candidate.f1 for candidate in trial.judge(list(map(SPACE.decode, points)))]

        with workers(cores):
            found = search(lost_f1, Whales(), np.zeros(5), np.ones(5), size, iterations)
        return len(trial.tried), -found.costs[0, 0]

    run(1, min(iterations, 4))
    return lambda: run(epochs, iterations)


def particles(X, y, hidden, size, iterations):
    layout = Layout.of(starts.feed_forward(X.shape[1], hidden, "sigmoid", np.random.default_rng(0)))
    upper = np.ones(len(layout.is_weight()))

    def run(iterations):
        errors = judge_weights(layout, SquaredError(), examples(X, y))
        found = search(errors, Particles(), -upper, upper, size, iterations)
        return size * (iterations + 1), found.costs[0, 0]

    run(1)
    return lambda: run(iterations)


def compare(title: str, name: str, task: dict, extra: dict, peers: str) -> list[list]:
    timings = {
        "forewarn": contest(sys.executable, f"speed.swarms:{name}", [task], 1),
        "mealpy and PyTorch": contest(peers, f"references.mealpy_swarms:{name}", [task | extra], 1),
    }
    rows, own = [], None
    for library, (warm_up, seconds, ((count, best),)) in timings.items():
        each = 1000 * seconds / count
        own = own or each
        figures = f"{warm_up:.1f}", count, f"{each:.3g}", f"{each / own:.1f}x", f"{best:.3f}"
        rows.append([title, library, *figures])
    return rows


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--epochs", type=int, default=20)
    options.add_argument("--iterations", type=int, default=10, help="of the whales")
    given = options.parse_args()
    woa = simulate(7000, 64, -1.8) | {"rows": 5600, "epochs": given.epochs, "size": 10}
    woa |= {"iterations": given.iterations, "cores": given.cores}
    pso = simulate(100, 8, 0) | {"hidden": (16, 8), "size": 40, "iterations": 200}
    rows = [
        *compare("WOA, for F1", "whales", woa, {"ends": SPACE.ends()}, given.peers),
        *compare("PSO, for squared error", "particles", pso, {}, given.peers),
    ]
    print_table(["Search", "Library", "Warm-up, s", "Networks", "ms each", "Ratio", "Best"], rows)


if __name__ == "__main__":
    main()
