"""Each built-in script, assembled as users get it, learns a planted signal."""

import ast
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.io import wavfile

from mle.assembly import SCRIPTS, assemble, with_settings
from mle.audit import audit
from mle.checks import read_predictions
from mle.clock import Clock
from mle.events import AttemptFailed, Patched, Scored
from mle.portfolio import STOPGAP, strategies_for
from mle.protocols import Options
from mle.study import Study
from tests.mle.engine import Record, ThisProcess, competition, shop_rows

NAMES = sorted(path.stem for path in SCRIPTS.glob("[a-z]*.py"))


def study_of(contest):
    study = Study(contest.task, audit(contest.task), Options(), contest.folder / "work")
    study.link_media(Clock(600))
    return study


def private_score(contest, name, weights=None, **settings):
    """From one run on all the training rows."""
    study, folder = study_of(contest), contest.folder / name
    sitting, script = study.sittings[0], with_settings(assemble(name), {**settings, "MODEL": "tiny"})
    study.write_input(sitting, folder / "input")
    told = {"seconds": 3600, "threads": 1, "device": "cpu", "pretrained": {"tiny": str(weights)}}
    study.write_brief(folder / "input", told)
    (folder / "script.py").write_text(script, encoding="utf-8")
    assert ThisProcess().run(["script.py"], folder=folder).output == ""
    predictions = read_predictions(folder / "submission.csv", study, sitting)[np.argsort(sitting.wanted)]
    return study.metric.score(contest.task.encode(contest.answers), predictions)


def chosen(contest, **machine):
    return [strategy.name for strategy in strategies_for(study_of(contest), **machine)]


@pytest.fixture(scope="module")
def prices(tmp_path_factory):
    """The price follows a size, a code's middle part and a date's month."""
    chance, rows = np.random.default_rng(0), shop_rows(300).drop(columns="sold")
    floor, days = (
        chance.integers(1, 9, 300),
        pd.to_datetime("2020-01-01") + pd.to_timedelta(chance.integers(365, size=300), "D"),
    )
    rows["place"] = [f"{'AB'[row % 2]}/{level}/{chance.integers(99)}" for row, level in enumerate(floor)]
    rows["built"], rows["note"] = days.strftime("%Y-%m-%d"), None
    rows["price"] = np.exp(3 + 0.3 * rows["size"] + 0.2 * floor + 0.1 * days.month).round(1)
    return competition(tmp_path_factory.mktemp("prices"), rows, ["price"], "rmsle")


@pytest.fixture(scope="module")
def letters(tmp_path_factory):
    chance, pets = (
        np.random.default_rng(0),
        {"cook": "salt pan oven", "sailor": "mast tide rope", "smith": "iron coal fire"},
    )
    common, authors = ["the", "a", "of", "and", "then", "we", "saw", "it", "was", "old"], chance.choice(list(pets), 240)
    texts = [
        " ".join(chance.permutation([*chance.choice(common, 10), *chance.choice(pets[a].split(), 2)])) for a in authors
    ]
    rows = pd.DataFrame({"id": range(240), "text": texts, "author": authors})
    return competition(tmp_path_factory.mktemp("letters"), rows, ["author"], "log_loss", sample=list(pets))


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """The files' names spell the label."""
    folder, chance = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    (folder / "public" / "images").mkdir(parents=True)
    rows = pd.DataFrame({"ripe": chance.integers(2, size=100)})
    rows.insert(0, "id", [f"{'ripe' if ripe else 'sour'}{row}.png" for row, ripe in enumerate(rows["ripe"])])
    for name, ripe in zip(rows["id"], rows["ripe"], strict=True):
        pixels = chance.integers(150, size=(16, 16, 3)) + np.array([100 * ripe, 100 - 100 * ripe, 0])
        Image.fromarray(pixels.astype(np.uint8)).save(folder / "public" / "images" / name)
    return competition(folder, rows, ["ripe"], "auc", test_rows=30)


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    chance, day, shop = np.random.default_rng(0), np.repeat(np.arange(98), 4), np.tile(np.arange(4), 98)
    rows = pd.DataFrame({"id": range(392), "date": pd.to_datetime("2024-01-01") + pd.to_timedelta(day, "D")})
    rows["shop"] = np.array(list("nsew"))[shop]
    rows["sales"] = (50 * shop + 0.5 * day + 20 * (day % 7 > 4) + chance.normal(size=392)).round(1)
    return competition(tmp_path_factory.mktemp("sales"), rows, ["sales"], "rmse", test_rows=28)


@pytest.fixture(scope="module")
def tiny_networks(tmp_path_factory, letters):
    """With random weights, so nothing is downloaded."""
    transformers, folder = pytest.importorskip("transformers"), tmp_path_factory.mktemp("networks")
    transformers.set_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join(letters.task.train["text"]).split()))]
    size = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(
        folder / "text"
    )
    transformers.BertModel(
        transformers.BertConfig(vocab_size=len(words), intermediate_size=32, **size)
    ).save_pretrained(folder / "text")
    transformers.Dinov2Model(transformers.Dinov2Config(image_size=28, **size)).save_pretrained(folder / "image")
    return folder


def test_assembled_scripts_stand_alone_and_define_nothing_twice(tmp_path):
    for name in NAMES:
        (tmp_path / f"{name}.py").write_text(script := assemble(name), encoding="utf-8")
        assert not re.search(r"\bmle\b", script)
        defined = [getattr(node, "name", None) or ast.unparse(node).split(" = ")[0] for node in ast.parse(script).body]
        assert Counter(defined).most_common(1)[0][1] == 1, name
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "F", tmp_path]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "All checks passed!\n"


def test_each_kind_gets_its_strategies_and_every_move_changes_a_setting(prices, letters, photos, sales):
    assert chosen(letters, networks=False, gpu=False) == ["text_linear", "text_stack"]
    assert chosen(photos, networks=False, gpu=False) == ["image_patches"]
    assert "image_finetune" not in chosen(photos, networks=True, gpu=False)
    assert "image_finetune" in chosen(photos, networks=True, gpu=True)
    assert "text_finetune" in chosen(letters, networks=True, gpu=True)
    assert chosen(sales, networks=False, gpu=False)[:2] == ["series_trend", "series_boosting"]
    for contest in (prices, letters, photos, sales):
        for strategy in strategies_for(study_of(contest), networks=True, gpu=True):
            names = {name for settings in (strategy.settings, *strategy.moves) for name in settings}
            assert [name for name in names if f"\n{name} = " not in strategy.script] == []


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("table") and name != STOPGAP])
def test_table_scripts_read_codes_and_dates(prices, name):
    """Without the code or the date, the error cannot be under 0.34."""
    assert private_score(prices, name, NETWORKS=1, PAIRS=True) < 0.28


@pytest.mark.parametrize("name", ["text_linear", "text_stack"])
def test_text_scripts_tell_authors_apart(letters, name):
    assert private_score(letters, name) < 0.2


def test_a_kernel_model_tells_several_classes_apart(tmp_path):
    rows = shop_rows().drop(columns="sold")
    rows["band"] = np.array(["small", "007", "id"])[
        np.digitize(rows["size"].abs() + (rows["colour"] == "red"), [0.5, 1.2])
    ]
    assert private_score(competition(tmp_path, rows, ["band"], "accuracy"), "table_kernel") > 0.8


def test_images_are_learned_from_their_pixels_under_other_names(photos):
    assert private_score(photos, "image_patches", SIDE=16, WORDS=16) == 1
    assert not re.search("ripe\\d|sour", (photos.folder / "image_patches" / "input" / "test.csv").read_text())


def test_networks_train_on_a_cpu(letters, photos, tiny_networks):
    assert private_score(letters, "text_embeddings", tiny_networks / "text") < 0.5
    assert private_score(letters, "text_finetune", tiny_networks / "text", RATE=0.01, EPOCHS=8) < 0.5
    assert private_score(photos, "image_embeddings", tiny_networks / "image", SIDE=28) > 0.95
    assert private_score(photos, "image_finetune", tiny_networks / "image", SIDE=28, RATE=0.003, MIRROR=True) > 0.95
    assert private_score(photos, "image_network", SIDE=16, WIDTH=4) > 0.95


@pytest.mark.parametrize("name", ["series_trend", "series_boosting"])
def test_forecasts_follow_trend_and_week(sales, name):
    """The week alone is worth 9."""
    assert private_score(sales, name) < 2.5


def test_a_forecast_is_validated_on_later_days_as_far_ahead_as_the_test(sales):
    dates = sales.task.train["date"]
    folds = study_of(sales).split.folds
    assert [dates[fold.held].nunique() for fold in folds] == [7] * 5
    assert all(dates[fold.fit].max() < dates[fold.held].min() for fold in folds)


def test_rows_are_held_out_in_stretches_where_the_test_fills_gaps(sales):
    rows = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=300), "sales": np.arange(300.0)})
    in_test = rows.index % 15 >= 10
    task = replace(
        sales.task, train=rows[~in_test].reset_index(drop=True), test=rows[in_test][["date"]], features=("date",)
    )
    numbers = pd.Series((split := Study(task, [], Options(), sales.folder).split).numbers, split.held).sort_index()
    assert (numbers.groupby(np.arange(200) // 5).nunique() == 1).all()


def test_sounds_are_told_apart_by_pitch(tmp_path):
    chance = np.random.default_rng(0)
    (tmp_path / "public" / "sounds").mkdir(parents=True)
    rows = pd.DataFrame({"id": [f"{row}.wav" for row in range(70)], "high": chance.integers(2, size=70)})
    for name, high in zip(rows["id"], rows["high"], strict=True):
        wave = np.sin(np.arange(2000) * (0.2 + high)) + chance.normal(size=2000)
        wavfile.write(tmp_path / "public" / "sounds" / name, 8000, wave.astype(np.float32))
    assert private_score(competition(tmp_path, rows, ["high"], "auc", test_rows=20), "file_summaries") == 1


def test_free_text_answers_are_recalled_or_copied(tmp_path):
    before = [f"word{row}" if row % 4 else "&" for row in range(198)] + ["null", "007"]
    rows = pd.DataFrame({"id": range(200), "before": before, "after": [word.replace("&", "and") for word in before]})
    assert competition(tmp_path, rows, ["after"], "levenshtein").run().validation_score == 0


def test_a_whole_run_on_several_labels_blends_refines_and_is_honest(tmp_path, monkeypatch):
    monkeypatch.setattr("mle.search.strategies_for", lambda study, **machine: strategies_for(study, **machine)[:2])
    rows = shop_rows().assign(light=lambda rows: (rows["weight"] + 0.2 * np.sin(rows["id"] * 7) < 0.5).astype(int))
    contest, record = competition(tmp_path, rows, ["sold", "light"], "log_loss"), Record()
    result = contest.run(recorder=record, refinements=1)
    private = contest.task.metric.score(
        contest.task.encode(contest.answers), pd.read_csv(result.submission)[["sold", "light"]].to_numpy()
    )
    assert record.of(AttemptFailed) == []
    assert {patch.by for patch in record.of(Patched)} == {"move"}
    assert result.validation_score < np.median([each.score for each in record.of(Scored)])
    assert abs(private - result.validation_score) < 2 * result.standard_error


def test_a_small_table_of_rare_categories_is_learned_from(tmp_path):
    kinds = np.arange(100) % 30
    rows = pd.DataFrame({"id": range(100), "kind": [f"k{kind}" for kind in kinds], "y": kinds % 7 * 1.5})
    rare = competition(tmp_path, rows, ["y"], "rmse", test_rows=20)
    assert rare.run(assemble("table_linear"), repairs=0).validation_score < rows["y"].std()
