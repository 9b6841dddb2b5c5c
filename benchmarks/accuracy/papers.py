"""Run the studies in full on real data, and print the tables of docs/papers.md from their results.

    export FOREWARN_DATA=/path/to/data
    python benchmarks/accuracy/papers.py run OUT [NAME...] [--jobs N] [--scheduler ADDRESS]
    python benchmarks/accuracy/papers.py tables OUT [--into docs/papers.md]

`run` resumes from the cells kept in OUT. With --repeats N or --sets N it does a part, whose
cells the full run then reuses. `tables` reads only each run's results.json, and marks a part.
"""

import argparse
import os
import re
import time
from pathlib import Path

import polars as pl

import forewarn as fw
from forewarn.reports.studies.grids import grid_of
from forewarn.reports.translation import Translator
from forewarn.studies.declaration import declaration_text, read_declaration
from forewarn.studies.results import RESULTS_FILE, TableData, load_results

CHINA_ORIGINS = [2010, 2013, 2016]
POLISH = {
    "Polish 5": "5year.arff.gz",
    "Polish 1": "1year.arff.gz",
    "Polish 2": "2year_without_Attr37.csv.gz",
    "Polish 3": "3year.csv.gz",
    "Polish 4": "4year_without_Attr37.csv.gz",
}


def china(data):
    return fw.read(data / "china/statements.csv.gz", rule="st")


def china_with_prices(data):
    """The prices end in 2016, so that is the last year whose statements are tested."""
    return fw.read(
        data / "china/statements.csv.gz",
        rule="st",
        prices=data / "china/monthly_close.csv.gz",
        index=data / "china/index_monthly_close.csv",
        observed_until=2017,
    )


def us(data):
    return fw.read(data / "us/statements.csv.gz", events=data / "us/events.csv")


def uci(data):
    polish = {name: fw.read(data / "polish" / x, label="class") for name, x in POLISH.items()}
    return {"Taiwan": fw.read(data / "taiwan/taiwan.csv.gz", label="Bankrupt?"), **polish}


# By the folder of each run: its study, data and origins. The cheapest come first.
RUNS = {
    "lm-bp": ("lm-bp", china, CHINA_ORIGINS),
    "shortcuts": ("shortcuts", china, CHINA_ORIGINS),
    "pso-sdae": ("pso-sdae", china, CHINA_ORIGINS),
    "sbv": ("sbv", china_with_prices, CHINA_ORIGINS[:2]),
    "mowoa": ("mowoa", uci, None),
    "lstm-smote": ("lstm-smote", china, CHINA_ORIGINS),
    "lstm-smote-us": ("lstm-smote", us, [2009]),
}


def with_fewer_repeats(study, repeats, folder):
    text = re.sub(r"(?m)^repeats = \d+", f"repeats = {repeats}", declaration_text(study), count=1)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "part.toml").write_text(text, encoding="utf-8")
    return folder / "part.toml"


def run(out, names, repeats, sets, **running):
    for name in names:
        study, read, origins = RUNS[name]
        started, data = time.perf_counter(), read(Path(os.environ["FOREWARN_DATA"]))
        if repeats:
            study = with_fewer_repeats(study, repeats, out / name)
        if isinstance(data, dict):
            data = dict(list(data.items())[:sets])
        results = fw.study(study, data, out / name, origins=origins, **running)
        print(
            f"{name}: {results.cells} cells, {len(results.failures)} kinds of failure, "
            f"{results.cpu_seconds / 60:.1f} CPU minutes in cells, "
            f"{(time.perf_counter() - started) / 60:.1f} minutes in this call",
            flush=True,
        )


def markdown(table):
    grid = grid_of(table, Translator())
    lines = [grid.headers, ["---"] * len(grid.headers), *grid.texts()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def extent(name, results):
    study, read, _ = RUNS[name]
    declared = read_declaration(study)
    done = dict(results.metrics.group_by("protocol").agg(pl.col("repeats").max()).rows())
    short = [
        f'{done.get(protocol, 0)} of the {wanted} repeats of the protocol "{protocol}"'
        for protocol, given in declared.protocols.items()
        if done.get(protocol, 0) < (wanted := given.repeats or declared.repeats)
    ]
    if read is uci and len(results.hashes) <= len(POLISH):
        short.append(f"only {', '.join(results.hashes)}")
    if short:
        return f"**Not run in full**: {'; '.join(short)}. {results.cells:,} cells."
    return f"Run in full: {results.cells:,} cells."


def tables_of(folder):
    if not (folder / RESULTS_FILE).exists():
        return "**Not run.**"
    results = load_results(folder)
    shown = {
        "headlines": results.table("headlines"),
        "verdicts": results.verdicts.drop("p_value", strict=False),
        "failures": results.failures,
    }
    tables = [TableData(name=name, title="", rows=x) for name, x in shown.items() if len(x)]
    return "\n\n".join([extent(folder.name, results), *map(markdown, tables)])


def refresh(page, out):
    """Replace what lies between `<!-- NAME -->` and `<!-- end -->`."""
    text = re.sub(
        r"(<!-- ([\w-]+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{tables_of(out / found[2])}\n{found[3]}",
        page.read_text("utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8", newline="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("action", choices=["run", "tables"])
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(RUNS))
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--sets", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--scheduler")
    parser.add_argument("--into", type=Path)
    given = parser.parse_args()
    names = given.names or list(RUNS)
    if given.action == "run":
        run(given.out, names, given.repeats, given.sets, jobs=given.jobs, scheduler=given.scheduler)
    elif given.into:
        refresh(given.into, given.out)
    else:
        print(*(f"## {name}\n\n{tables_of(given.out / name)}" for name in names), sep="\n\n")


if __name__ == "__main__":
    main()
