"""Time one firm's PD through `forewarn serve`, over HTTP on this machine.

    python benchmarks/speed/api.py [METHOD_OR_MODEL [REQUESTS]]

With FOREWARN_DATA set the firms are the US panel's, and otherwise the simulated market's. Each
request is another firm's last five statements. A model file must have been fitted on that panel.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from measuring import print_header, print_row, serving
from panels import US, scoring_request

import forewarn as fw

WARM_UP = 10


def read_panel():
    if os.environ.get("FOREWARN_DATA"):
        return fw.read(*US.statements, **US.outcomes)
    market = fw.simulate_market()
    return fw.read(market.statements, events=market.events)


def bodies(panel, count):
    firms = panel.rows.filter(pl.col("year") == pl.col("year").max())["firm"]
    drawn = firms.sample(count + WARM_UP, with_replacement=True, seed=0)
    return [scoring_request(panel, [firm]) for firm in drawn]


def milliseconds(client, requests):
    for body in requests:
        started = time.perf_counter()
        client.post("api/score", json=body).raise_for_status()
        yield 1000 * (time.perf_counter() - started)


def report(model, requests):
    with serving(model) as (_, client):
        print_header("Request", "Median, ms", "95th percentile, ms")
        for name, reasons in (("One firm's PDs", 0), ("With five reasons", 5)):
            asked = [body | {"reasons": reasons} for body in requests]
            print_row(name, *np.quantile(list(milliseconds(client, asked))[WARM_UP:], [0.5, 0.95]))


def main(method="auto", count="300"):
    panel = read_panel()
    with TemporaryDirectory() as folder:
        model = Path(method)
        if not model.is_file():
            fw.fit(panel, method, horizons=[1, 3]).save(model := Path(folder, "model.forewarn"))
        report(model, bodies(panel, int(count)))


if __name__ == "__main__":
    main(*sys.argv[1:])
