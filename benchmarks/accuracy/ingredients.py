"""What each ingredient of `auto` adds, on the development data alone."""

import argparse

import polars as pl
from tasks import DEVELOPMENT, figures, heading, interval, print_table

CHINA, US, POLISH = DEVELOPMENT
INGREDIENTS = {
    "Peer ranks and further indicators": ("auto:inputs=trends", [CHINA, US]),
    "One target for all horizons": ("auto:without=shared_target", [CHINA, US]),
    "Each year's base rate as an offset": ("auto:without=year_offsets", [CHINA, US]),
    "The leaving member": ("auto:without=leaving", [US]),
    "Next year's statements, leaving included": ("auto:without=futures", [CHINA, US]),
    "Learned weights": ("auto:without=learned_weights", DEVELOPMENT),
    "Randomised boosting": ("auto:without=randomised", DEVELOPMENT),
    "Greedy boosting": ("auto:without=boosting", DEVELOPMENT),
    "The networks": ("auto:without=network-flexible_network", DEVELOPMENT),
    "The logits": ("auto:without=logit-shared_logit", DEVELOPMENT),
    "All of it, over `logit`": ("logit", DEVELOPMENT),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--jobs", type=int)
parser.add_argument("--tasks", nargs="+", default=[task.name for task in DEVELOPMENT])
parser.add_argument("--kept", action="store_true", help="use only the backtests already run")
arguments = parser.parse_args()

cells = {}
for ingredient, (lacking, tasks) in INGREDIENTS.items():
    for task in (task for task in tasks if task.name in arguments.tasks):
        if arguments.kept and not task.path(lacking).exists():
            continue
        _, gains = figures(
            pl.concat(task.lines(method, arguments.jobs) for method in ("auto", lacking))
        )
        for (horizon,), table in gains.group_by("horizon", maintain_order=True):
            found = {row["metric"]: row for row in table.iter_rows(named=True)}
            gain = (interval(found[x], signed=True) for x in ("auc", "average_precision"))
            cells[ingredient, heading(task, horizon)] = "<br>".join(gain)
print_table("Ingredient", cells)
