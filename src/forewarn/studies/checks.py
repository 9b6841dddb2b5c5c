"""Find a declaration's slips before any fit, since a misspelt name would only select nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from forewarn.errors import InputError
from forewarn.indicators.catalogue import CATALOGUE
from forewarn.studies.declaration import OWN_FACTORS, Declaration, Level, Selection
from forewarn.studies.grid import RATIO, accepts, option_pairs

BASELINES = ("logit", "roa", "altman", "altman-general", "zmijewski")
STANDARD_TABLES = (
    *("verdicts", "comparisons", "headlines", "sample", "splits", "inputs", "variables"),
    *("descriptives", "metrics", "failures"),
)


def check_declaration(study: Declaration) -> None:
    if slip := next(_slips(study), None):
        raise InputError(f"In the study {study.title!r}, {slip}.")


def _slips(study: Declaration) -> Iterator[str]:
    names = [name for key, block in study.methods.items() for name in block.take or [key]]
    yield from _repeated("method", names)
    yield from _repeated("table", [*STANDARD_TABLES, *(table.name for table in study.tables)])
    yield from _repeated("figure", [figure.name for figure in study.figures])
    levels: dict[str, list[Level]] = defaultdict(list)
    for grid in (study.grid, *(block.grid for block in study.methods.values())):
        for factor, some in grid.items():
            levels[factor] += some
    yield from (f"{x} can't be a key of the grid" for x in OWN_FACTORS if x in levels)
    if any(isinstance(x, str) or x <= 0 for x in levels.get(RATIO, [])):
        yield "a ratio is a number of healthy rows for each event, such as 5"
    known: Selection = {**levels, "method": [*names, *BASELINES], "protocol": [*study.protocols]}
    for selection in _selections(study):
        yield from _unknown(selection, known)
    yield from _idle_options(study)
    wanted = [*study.inputs.values(), *(figure.indicator for figure in study.figures)]
    wanted += [need for claim in study.claims for need in claim.needs if need != "panel"]
    yield from (f"there is no indicator {x!r}" for x in wanted if x and x not in CATALOGUE)


def _repeated(kind: str, names: list[str]) -> Iterator[str]:
    yield from (f"the {kind} name {x!r} is taken" for x, uses in Counter(names).items() if uses > 1)


def _selections(study: Declaration) -> Iterator[Selection]:
    """A factor that is only mentioned comes as a selection of no levels."""
    for entries in (study.tables, study.figures, study.claims, study.headlines):
        yield from (entry.where for entry in entries)
    yield {"protocol": [*block.protocols for block in study.methods.values()]}
    mentioned = [x for figure in study.figures for x in (figure.x, figure.series, figure.column)]
    mentioned += [table.across for table in study.tables]
    for claim in study.claims:
        yield from (claim.higher, claim.lower, claim.before, claim.after)
        mentioned += claim.each
    yield {factor: [] for factor in mentioned if factor}
    yield study.quick.grid


def _unknown(selection: Selection, known: Selection) -> Iterator[str]:
    for factor, chosen in selection.items():
        if factor == "data":
            continue
        if factor not in known:
            yield f"{factor!r} is not one of the factors: data, {', '.join(known)}"
        elif strays := [level for level in chosen if level not in known[factor]]:
            choices = ", ".join(map(str, dict.fromkeys(known[factor])))
            yield f"{factor} = {strays[0]!r} is not one of: {choices}"


def _idle_options(study: Declaration) -> Iterator[str]:
    for options in (study.quick.options, *(x.options for x in study.protocols.values())):
        for key in option_pairs(options):
            if not any(accepts(block.method, key) for block in study.methods.values()):
                yield f"no method has the option {key!r}"
