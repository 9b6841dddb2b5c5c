"""Every feature through every interface that offers it, cold and warm.

    python benchmarks/speed/interfaces.py 100 china us
    python benchmarks/speed/interfaces.py tenfold --interfaces command

Cold is from the start of a new process to its first result, so it includes reading the files.
Warm is the same call again in that process, with the panel and the model in memory. Memory is the
peak of the process and its workers.

`auto` is fitted once for each size, and that model scores, explains, validates and reports.
`first-fit` repeats that fit with nothing compiled yet. `fit`, `backtest` and `run` use `--method`,
with the default horizons and origins. If `FOREWARN_KEEP` names a folder, the outputs stay there,
and a later call reuses the model.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import panels
from measuring import Watched, in_a_folder, print_header, print_row, serving, time_command

import forewarn as fw

SIZES = {
    "100": panels.hundred_firms,
    "china": lambda: panels.CHINA,
    "us": lambda: panels.US,
    "tenfold": panels.tenfold,
}
FEATURES = (
    *("first-fit", "inspect", "fit", "backtest", "score"),
    *("explain", "validate", "report", "run"),
)
MODEL = "auto.forewarn"
ORIGIN = 2015
"""Of the model, which leaves later years to validate it on."""

IN_PYTHON = """
import forewarn as fw
read = lambda: fw.read(*{statements!r}, **{outcomes!r})
{setup}
for _ in range(2):
    {call}
    print(flush=True)
"""


@dataclass
class Case:
    files: panels.Files
    method: str

    @cached_property
    def panel(self):
        return fw.read(*self.files.statements, **self.files.outcomes)

    @cached_property
    def firm(self):
        """One with a forecast, whatever the model."""
        latest = (self.panel.years == self.panel.years.max()) & self.panel.timeline.at_risk
        listed = self.panel.rows["firm"].filter(latest)
        events = self.panel.timeline.events["firm"]
        return listed.filter(~listed.is_in(events.implode()))[0]


def fit_auto(case, output, **variables):
    options = ["--origin", ORIGIN, "-o", output]
    return time_command("fit", *case.files.arguments, *options, **variables)


def by_command(feature, case):
    data, fitting = case.files.arguments, ["--method", case.method]
    arguments = {
        "inspect": ["inspect", *data],
        "fit": ["fit", *data, *fitting, "-o", "fitted.forewarn"],
        "backtest": ["backtest", *data, *fitting, "-o", "backtest"],
        "score": ["score", MODEL, *data, "-o", "watchlist.csv"],
        "explain": ["explain", MODEL, *data, "--firm", case.firm],
        "validate": ["validate", MODEL, *data, "-o", "validation"],
        "report": ["score", MODEL, *data, "-o", "report.html"],
        "run": ["run", *data, *fitting, "-o", "run"],
    }[feature]
    seconds, gigabytes = time_command(*arguments)
    return seconds, "", gigabytes


def by_python(feature, case):
    call = {
        "inspect": "fw.inspect(read())",
        "fit": f"fw.fit(panel, {case.method!r})",
        "backtest": f"fw.backtest(panel, {case.method!r}).metrics",
        "score": "model.score(panel)",
        "explain": f"model.explain(panel, firm={case.firm!r}).reasons()",
        "validate": "fw.validate(model, panel)",
        "report": "fw.score(model, panel).write('report.html')",
        "run": f"fw.run(panel, {case.method!r}).save('run')",
    }[feature]
    made = {"panel": "read()", "model": f"fw.load({MODEL!r})"}
    script = IN_PYTHON.format(
        statements=list(map(str, case.files.statements)),
        outcomes=json.loads(json.dumps(case.files.outcomes, default=str)),
        setup="\n".join(f"{name} = {how}" for name, how in made.items() if name in call),
        call=call,
    )
    with Watched([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        laps = [process.lap() for _ in process.stdout]
    if process.returncode:
        sys.exit(f"{call} failed")
    return *laps, process.gigabytes


def by_http(feature, case):
    """None where the server doesn't offer the feature. A job's time includes its upload."""
    if feature in ("score", "explain"):
        firms = [case.firm] if feature == "explain" else case.panel.rows["firm"].unique().to_list()
        body = json.dumps(panels.scoring_request(case.panel, firms, reasons=5 * (len(firms) == 1)))
    ask = {
        "inspect": lambda client: upload(client, case.files),
        "score": lambda client: post_json(client, "api/score", body),
        "explain": lambda client: post_json(client, "api/score", body),
        "report": lambda client: run_job(client, case.files, None),
        "run": lambda client: run_job(client, case.files, case.method),
    }.get(feature)
    if ask is None:
        return None
    laps = []
    with serving(MODEL, "--max-upload", 1000) as (server, client):
        for _ in range(2):
            ask(client)
            laps.append(server.lap())
    return *laps, server.gigabytes


def post_json(client, path, body):
    client.post(path, content=body, headers={"Content-Type": "application/json"}).raise_for_status()


def upload(client, files):
    given = [*(("statements", path) for path in files.statements), *files.outcomes.items()]
    sent = [(field, (x.name, x.read_bytes())) for field, x in given if isinstance(x, Path)]
    typed = {field: str(x) for field, x in given if not isinstance(x, Path)}
    return client.post("jobs", files=sent, data=typed).raise_for_status().json()["job"]


def run_job(client, files, method):
    job = f"jobs/{upload(client, files)}"
    post_json(client, f"{job}/run", json.dumps({"method": method}))
    while client.get(job).json()["state"] == "running":
        time.sleep(0.1)
    client.get(f"{job}/report").raise_for_status()


INTERFACES = {"command": by_command, "python": by_python, "http": by_http}


def print_table(case, features, interfaces):
    rows = case.panel.rows
    print(f"\n{case.files.title}: {len(rows):,} statements of {rows['firm'].n_unique():,} firms\n")
    print_header("Feature", "Interface", "Cold, s", "Warm, s", "GB")
    if "first-fit" in features:
        with TemporaryDirectory() as empty:
            caches = dict.fromkeys(("NUMBA_CACHE_DIR", "JAX_COMPILATION_CACHE_DIR"), empty)
            seconds, gigabytes = fit_auto(case, "first.forewarn", **caches)
        print_row("fit `auto`, nothing compiled yet", "command", seconds, "", gigabytes)
    if not Path(MODEL).exists():
        seconds, gigabytes = fit_auto(case, MODEL)
        print_row("fit `auto`", "command", seconds, "", gigabytes)
    for feature in (x for x in features if x != "first-fit"):
        method = case.method if feature in ("fit", "backtest", "run") else "auto"
        title = feature if feature == "inspect" else f"{feature} `{method}`"
        for interface in interfaces:
            if measured := INTERFACES[interface](feature, case):
                print_row(title, interface, *measured)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sizes", nargs="+", choices=SIZES)
    parser.add_argument("--features", nargs="*", choices=FEATURES, default=FEATURES)
    parser.add_argument("--without", nargs="+", choices=FEATURES, default=[])
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--method", default="logit")
    asked = parser.parse_args()
    features = [x for x in asked.features if x not in asked.without]
    for size in asked.sizes:
        with in_a_folder(f"interfaces-{size}"):
            print_table(Case(SIZES[size](), asked.method), features, asked.interfaces)


if __name__ == "__main__":
    main()
