"""The commands that the README and the benchmarks quote, each in a new process.

    python benchmarks/speed/commands.py [help demo china us score backtest]

`score` reads the model that `us` wrote. The outputs are kept if `FOREWARN_KEEP` names a folder.
"""

import sys

import polars as pl
from measuring import in_a_folder, print_header, print_row, time_command
from panels import CHINA, US

US_ORIGINS = ["--origins", "2009,2012,2015"]


def show_help():
    print_row("`--help`", *time_command("--help", repeats=9))


def demo():
    print_row("`demo`", *time_command("demo"))


def china():
    options = ["--horizon", "2,3", "--origins", "2010,2013,2016", "-o", "china"]
    print_row("`run` on China", *time_command("run", *CHINA.arguments, *options))


def us():
    options = ["--horizon", "1,3", *US_ORIGINS, "-o", "us"]
    print_row("`run` on the US", *time_command("run", *US.arguments, *options))


def score():
    statements = pl.read_csv(US.statements[0]).filter(pl.col("year").max().over("firm") >= 2010)
    firms = statements["firm"].unique().sort().head(5000)
    statements.filter(pl.col("firm").is_in(firms.to_list())).write_csv("firms.csv")
    scoring = ["score", "us/model.forewarn", "firms.csv", "-o", "scored.csv"]
    print_row(f"`score` {len(firms):,} firms with `auto`", *time_command(*scoring, repeats=3))


def backtest():
    """To set beside AutoGluon's seconds. These include reading, three baselines and intervals."""
    for horizons in ("1", "1,3"):
        options = ["--horizon", horizons, *US_ORIGINS, "-o", "backtest"]
        measured = time_command("backtest", *US.arguments, *options)
        print_row(f"`backtest` of `auto` on the US, h={horizons}", *measured)


ROWS = {"help": show_help} | {x.__name__: x for x in (demo, china, us, score, backtest)}

if __name__ == "__main__":
    chosen = [ROWS[name] for name in sys.argv[1:] or ROWS]
    with in_a_folder(""):
        print_header("Command", "Seconds", "GB")
        for row in chosen:
            row()
