import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

from mle.metrics import METRICS, metric_named
from mle.task.metric_wording import stated_metric


@pytest.mark.parametrize("metric", [*METRICS.values(), metric_named("MAP@3")], ids=lambda metric: metric.name)
@settings(max_examples=3)
@given(seed=st.integers(0, 1000))
def test_the_truth_beats_a_shuffle_of_it(metric, seed):
    random = np.random.default_rng(seed)
    if metric.needs == "text":
        truth = perfect = np.array([[f"word {n}"] for n in range(60)], dtype=object)
    elif metric.needs in ("values", "ratings"):
        truth = perfect = random.integers(1, 9, size=(60, 2)).astype(float)
    else:
        truth = random.permutation(60)[:, None] % 3
        perfect = np.eye(3)[truth[:, 0]]
    assert metric.is_better(metric.score(truth, perfect), metric.score(truth, random.permutation(perfect)))


def test_scores_agree_with_scikit_learn_and_with_arithmetic():
    random = np.random.default_rng(0)
    truth, chances = random.integers(4, size=80), random.dirichlet(np.ones(4), size=80)
    said = chances.argmax(axis=1)
    for name, predictions, expected in [
        ("logloss", chances, sk.log_loss(truth, chances)),
        ("ROC-AUC", chances, sk.roc_auc_score(truth, chances, multi_class="ovr")),
        ("accuracy", chances, sk.accuracy_score(truth, said)),
        ("f1_macro", chances, sk.f1_score(truth, said, average="macro")),
        ("qwk", said + 0.2, sk.cohen_kappa_score(truth, said, weights="quadratic")),
        ("rmsle", said, sk.root_mean_squared_log_error(truth, said)),
    ]:
        assert metric_named(name).score(truth, predictions) == pytest.approx(expected), name
    assert metric_named("map@2").score(np.array([0, 1, 2]), np.array([[3, 2, 1]] * 3)) == pytest.approx((1 + 1 / 2) / 3)


@pytest.mark.parametrize(
    ("wording", "name"),
    [
        ("Submissions are evaluated on [area under the ROC curve](http://x.org/accuracy_(b)).", "auc"),
        ("Submissions are evaluated on the mean column-wise ROC AUC.", "auc"),
        ("Submissions are scored on the log loss:\n\n$$x$$\n\nA smaller log loss is better.", "log_loss"),
        (
            "Entries are evaluated on Root-Mean-Squared-Error (RMSE) between the logarithm of the two prices.",
            "rmse_log",
        ),
        ("The evaluation metric for this competition is Root Mean Squared Logarithmic Error.", "rmsle"),
        ("Submissions are scored using MCRMSE, mean columnwise root mean squared error.", "rmse"),
        ("Submissions are scored based on the quadratic weighted kappa, which measures agreement.", "quadratic_kappa"),
        ("Submissions are evaluated according to the Mean Average Precision @ 5 (MAP@5).", "map@5"),
        ("The metric is Mean F1-Score, which measures accuracy using precision and recall.", "f1_samples"),
        ("Submissions will be evaluated based on their macro F1 score.", "f1_macro"),
        ("Submissions are evaluated using multi-class classification accuracy.", "accuracy"),
        ("Your score is the percentage of passengers you correctly predict.", "accuracy"),
        ("Submissions are evaluated on prediction accuracy (the total percent of correct tokens).", "accuracy"),
        ("Entries are judged not on accuracy but on the R^2 value.", "r2"),
        ("Submissions are scored on the mean column-wise Spearman's correlation coefficient.", "spearman"),
        ("This competition is evaluated on the weighted mean absolute error (WMAE).", None),
        ("This competition is evaluated on the mean Dice coefficient. It is scored by pixel accuracy.", None),
        ("Submissions are evaluated on the Log of the Mean Absolute Error.", None),
        ("Submissions are evaluated on AUC and on log loss.", None),
        ("Submissions are evaluated by a panel. We value accuracy.", None),
    ],
)
def test_the_metric_is_read_from_the_description(wording, name):
    around = (
        "# Overview\n\nDoctors are scored on accuracy, and an RMSE of 3 is usual.\n\n## Evaluation\n\n{}\n\n## Prizes"
    )
    metric, _ = stated_metric(around.format(wording))
    assert (metric and metric.name) == name


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("The baseline has an RMSE of 3. Submissions are scored on MAE.", "mae"),
        ("Scored on the square root of the mean squared error.", "rmse"),
        ("Scored on RMSE, after taking the logarithm of the prices.", "rmse_log"),
        ("Scored by RMSE on log(1 + price).", "rmsle"),
        ("Scored on mean F1 across the three classes.", "f1_macro"),
        ("Scored on weighted F1 over all classes.", "f1_weighted"),
        ("Scored on accuracy averaged per class.", "balanced_accuracy"),
        ("Scored on linear weighted Cohen's kappa.", None),
        ("Scored on MAE between the logarithms of the prices.", None),
        ("Scored on MAE, weighted by sales.", None),
        ("Scored on 1 - AUC.", None),
        ("The metric is $1-\\text{AUC}$, so lower is better.", None),
        ("Scored on 1 \u2212 (macro F1).", None),
        ("Scored on one minus the area under the ROC curve.", None),
        ("Scored on 100 - MAPE.", None),
        ("Scored on the negative root mean squared error.", None),
        ("Scored on the F-1-score of the negative class.", "f1"),
        ("Scored on log loss, the mean of y log(p) + (1 - y) log(1 - p).", "log_loss"),
    ],
)
def test_a_metric_is_not_taken_for_its_relative(said, name):
    metric, _ = stated_metric(f"## Evaluation\n{said}")
    assert (metric and metric.name) == name
