import json

import pytest

import forewarn as fw
from forewarn.errors import InputError
from forewarn.reports.translation import catalogue
from forewarn.studies.checks import check_declaration
from forewarn.studies.declaration import built_in, read_declaration
from forewarn.studies.experiment import Choices, Experiment
from forewarn.studies.results import load_results
from forewarn.studies.running import STANDARD_TITLES

LOGIT = 'methods.Mine = "logit"\n'
CLAIM = '[[claims]]\ntext = "x"\nmetric = "auc"\nhigher.method = "Mine"\n'


def test_the_six_studies_are_built_in():
    assert built_in() == ["lm-bp", "lstm-smote", "mowoa", "pso-sdae", "sbv", "shortcuts"]


@pytest.mark.parametrize("name", built_in())
def test_a_built_in_study_is_sound_and_translated(name):
    study = read_declaration(name)
    check_declaration(study)
    texts = [study.title, *study.remarks, *study.inputs, *STANDARD_TITLES.values()]
    texts += [x.title for x in (*study.tables, *study.figures)] + [x.text for x in study.claims]
    assert [text for text in texts if text not in catalogue("zh")] == []


def test_paper_one_has_its_whole_grid_and_shares_the_fits_of_its_depth_table(panel):
    experiment = Experiment("data", panel, read_declaration("lstm-smote"), Choices())
    fits = [fit for fit in experiment.fits if fit.protocol == "paper" and not fit.is_baseline]
    keys = [cell.key for fit in fits for cell in experiment.cells(fit)]
    assert (len(keys), len(set(keys))) == ((4 * 4 * 2 + 5) * 10, (4 * 4 * 2 + 4) * 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("methods = ", "not valid TOML"),
        (LOGIT + "repeat = 3", "at repeat: there is no such key"),
        (LOGIT + "repeats = 0", "at repeats: .*greater than 0"),
        (LOGIT + 'metrics = ["area"]', "at metrics.1: .*'auc'"),
        ('methods.Mine = "logti"', "Did you mean logit"),
        (LOGIT + "grid.depth = [1, 2]", "logit has no option 'depth'"),
        (LOGIT + 'grid.sampler = ["smoth"]', "sampler must be one of"),
        (LOGIT + 'grid.ratio = ["1:5"]', "a ratio is a number"),
        (LOGIT + 'protocols.ours.fill = "forest"', 'fill does not go with split = "backtest"'),
        (LOGIT + 'protocols.ours.options = "epochs=3"', "no method has the option 'epochs'"),
        (LOGIT + 'protocols.x = { split = "random", resample = "before-split" }', "prepare_first"),
        (LOGIT + CLAIM, "either lower or at_least"),
        (LOGIT + CLAIM + 'lower.method = "Theirs"', "method = 'Theirs' is not one of: Mine"),
        (LOGIT + CLAIM + "lower.window = 2", "'window' is not one of the factors"),
        (LOGIT + 'tables = [{ name = "../up", title = "x" }]', "at tables.1.name"),
        (LOGIT + 'tables = [{ name = "aux", title = "x" }]', "Windows allows no file called aux"),
        (LOGIT + 'figures = [{ name = "com1", title = "x", kind = "roc" }]', "figures.1.name: Win"),
        (LOGIT + 'tables = [{ name = "verdicts", title = "x" }]', "'verdicts' is taken"),
    ],
)
def test_a_slip_is_named_before_anything_is_fitted(declare, cross_section, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        fw.study(declare(text), cross_section, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_stored_results_open_whatever_windows_thinks_of_their_names(tmp_path):
    tables = [{"name": "aux", "title": "x", "rows": {"a": [1]}}]
    stored = json.dumps({"format": 1, "title": "x", "tables": tables})
    (tmp_path / "results.json").write_text(stored, encoding="utf-8")
    assert load_results(tmp_path).table("aux").rows() == [(1,)]


def test_an_unknown_study_lists_the_known(command, tmp_path):
    code, _, errors = command("study", "lstm", tmp_path / "absent.csv", "-o", tmp_path)
    assert code == 2
    assert "lstm-smote, mowoa" in errors
