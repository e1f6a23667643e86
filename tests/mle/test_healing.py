import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_service.tasks.script_sandbox import ScriptSandbox
from mle.assembly import assemble
from mle.errors import NoResult
from mle.events import AttemptFailed, AttemptStarted, ModelCalled, Patched
from mle.failures import Failure
from mle.healing import patches_for
from mle.healing.diffs import apply_diff, diff_of
from mle.protocols import Models
from tests.mle.engine import LINEAR, MEANS, Record, competition, shop_rows


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return competition(tmp_path_factory.mktemp("shop"), shop_rows(), ["sold"], "auc")


@pytest.fixture(scope="module")
def score_of(shop):
    return {script: shop.run(script).validation_score for script in (MEANS, LINEAR)}


def broken(script, right, wrong):
    assert right in script
    return script.replace(right, wrong, 1)


@pytest.mark.parametrize(
    ("kind", "script", "right", "wrong"),
    [
        ("syntax", MEANS, '["sold"].mean()', '["sold"].mean('),
        ("import", MEANS, "import numpy", "import a_library_nobody_has\nimport numpy"),
        ("name", MEANS, "import numpy as np\n", ""),
        ("file", MEANS, '"input/train.csv"', '"/kaggle/input/shop/train.csv"'),
        ("column", MEANS, 'groupby("colour")', 'groupby("Color")'),
        ("attribute", MEANS, "astype(float)", "astype(np.float)"),
        ("argument", MEANS, "index=False", "index=False, line_terminator='\\n'"),
        ("no output", MEANS, '"submission.csv"', '"my_predictions.csv"'),
        ("columns", MEANS, '"sold": np', '"prediction": np'),
        ("range", MEANS, "np.clip(chances, 0.01, 0.99)", "np.clip(chances, 0.01, 0.99) * 100"),
    ],
    ids=lambda value: value if value.islower() and len(value) < 10 else "",
)
def test_ten_broken_scripts_are_healed_in_the_sandbox(shop, score_of, kind, script, right, wrong):
    record = Record()
    result = shop.run(broken(script, right, wrong), sandbox=ScriptSandbox(), recorder=record)
    assert [failure.kind for failure in record.of(AttemptFailed)] == [kind]
    assert result.validation_score == pytest.approx(score_of[script])


@pytest.mark.parametrize(
    ("script", "right", "wrong"),
    [
        (MEANS, "import numpy", "Here is the script:\n```python\nimport numpy"),
        (MEANS, "means =", "print 'fitting'\nmeans ="),
        (MEANS, "means =", "if len(train) < 0\n    pass\nmeans ="),
        (MEANS, "means =", "  means ="),
        (MEANS, '"colour")["sold"]', "“colour”)[“sold”]"),
        (MEANS, "map(means)", "map(mean_s)"),
        (MEANS, "import pandas", "import pandass"),
        (MEANS, "means =", "train = train.append(train, ignore_index=True)\nmeans ="),
        (MEANS, "means =", 'test = test.drop(columns=["sold"])\nmeans ='),
        (MEANS, '["sold"].mean', '["target"].mean'),
        (MEANS, '"submission.csv"', '"output/submission.csv"'),
        (MEANS, "means =", "train = train.fillna(train.median())\nmeans ="),
        (MEANS, "means =", 'train = train.fillna(method="ffill")\nmeans ='),
        (MEANS, "means =", 'import seaborn as sns\nsns.histplot(train["size"])\nmeans ='),
        (LINEAR, "[:, 1]", ""),
        (LINEAR, "[:, 1]", "[:, 2]"),
        (LINEAR, "predict_proba(test", "predict(test"),
        (LINEAR, "predict_proba(test", "predict_proba(train"),
        (LINEAR, '["size"]', '["size", "sold"]'),
        (LINEAR, "model =", 'LabelEncoder().fit(train["id"]).transform(test["id"])\nmodel ='),
        (LINEAR, "model =", 'OneHotEncoder().fit(train[["id"]]).transform(test[["id"]])\nmodel ='),
        (LINEAR, "sklearn.linear_model", "sklearn.linear"),
        (LINEAR, "from sklearn.linear_model import LogisticRegression\n", ""),
        (LINEAR, "max_iter=100", "max_iters=100"),
        (LINEAR, "max_iter=100", "max_iter=-5"),
        (LINEAR, '["size"]', '["size", "margin"]'),
        (LINEAR, "test[features]", 'test[["id", *features]]'),
    ],
    ids=lambda value: value[:24].encode("ascii", "replace").decode(),
)
def test_a_healed_script_scores_as_the_unbroken_one(shop, score_of, script, right, wrong):
    ending = "```\n" if "```" in wrong else ""
    assert shop.run(broken(script, right, wrong) + ending).validation_score == pytest.approx(
        score_of[script], abs=0.005
    )


def test_text_and_gaps_are_encoded_and_the_model_gains_by_them(shop, score_of):
    result = shop.run(broken(LINEAR, '["size"]', '["size", "colour", "weight"]'))
    assert result.validation_score > score_of[LINEAR]


def test_lightgbm_stands_in_for_a_library_that_is_missing(shop):
    script = broken(LINEAR, "sklearn.linear_model import LogisticRegression", "catboost import CatBoostClassifier")
    script = broken(script, "LogisticRegression(max_iter=100)", "CatBoostClassifier(iterations=20, silent=True)")
    assert shop.run(script).validation_score > 0.65


def test_a_script_that_is_too_slow_or_too_large_is_cut_down(shop):
    slow = broken(MEANS, "means =", "epochs = 400\nif epochs > 50:\n    raise TimeoutError\nmeans =")
    large = broken(MEANS, "means =", "if len(train) > 60:\n    raise MemoryError\nmeans =")
    record = Record()
    assert min(shop.run(script, recorder=record).validation_score for script in (slow, large)) > 0.65
    assert [patch.summary.split()[0] for patch in record.of(Patched)] == ["Train", "Train", "Learn"]


def test_images_shrink_when_embedding_them_would_take_too_long():
    failure = Failure("timeout", "TimeoutError: this would take about 900 s")
    (patch,) = patches_for(assemble("image_embeddings"), failure, None, [])
    assert "\nSIDE = 168\n" in patch.script


def test_a_few_missing_predictions_are_filled_but_not_most(shop):
    assert shop.run(broken(MEANS, ".astype(float)", '.where(test["weight"].notna())')).validation_score > 0.65
    with pytest.raises(NoResult, match="Most predictions"):
        shop.run(broken(MEANS, ".astype(float)", '.where(test["weight"].isna())'))


def test_three_faults_are_healed_and_a_fourth_is_not(shop):
    script = broken(broken(broken(MEANS, "input/train", "../train"), "(means)", "(meanz)"), "import numpy as np\n", "")
    record = Record()
    shop.run(script, recorder=record)
    attempts = record.of(AttemptStarted)
    assert [each.parent for each in attempts] == [None, *(each.attempt for each in attempts[:3])]
    for before, patch, after in zip(attempts, record.of(Patched), attempts[1:], strict=False):
        assert apply_diff(before.script, patch.diff) == after.script
    with pytest.raises(NoResult, match="lacks the columns"):
        shop.run(broken(script, '"sold": np', '"guess": np'), name="four")
    assert not (shop.folder / "four.csv").exists()


def test_a_models_patch_is_remembered_and_heals_another_script_with_no_model(shop, score_of):
    reply = "Divide by one.\n<<<<<<< SEARCH\nscale = 1 / 0\n=======\nscale = 1 / 1\n>>>>>>> REPLACE"
    record = Record()
    shop.run(broken(MEANS, "means =", "scale = 1 / 0\nmeans ="), recorder=record, models=Models(lambda _: reply))
    result = shop.run(broken(LINEAR, "model =", "scale = 1 / 0\nmodel ="), recorder=record)
    assert [patch.by for patch in record.of(Patched)] == ["model", "memory"]
    assert "ZeroDivisionError" in record.of(ModelCalled)[0].prompt
    assert result.validation_score == pytest.approx(score_of[LINEAR])


@given(st.lists(st.integers(0, 30), unique=True, min_size=1), st.lists(st.integers(0, 30), unique=True, min_size=1))
def test_a_diff_gives_the_changed_script_or_nothing(before, after):
    old, new = ("".join(f"line {number}\n" for number in sorted(lines)) for lines in (before, after))
    assert apply_diff(old, diff_of(old, new)) in (new, None)
