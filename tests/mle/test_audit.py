import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageEnhance

from mle.audit import Safeguards, audit
from mle.errors import BadTask
from mle.task import read_task
from tests.mle.layouts import picture, write


def people(seed=0, count=500, quantity=False):
    """Honest data: the label follows `a`, with noise."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"id": np.arange(count), "a": random.normal(size=count), "b": random.normal(size=count)})
    rows["town"] = random.choice(list("pqrstu"), count)
    rows["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(300, size=count), unit="D")
    score = rows["a"] + random.normal(size=count)
    return rows.assign(y=score if quantity else (score > 0).astype(int))


def sales():
    days = pd.date_range("2021-01-01", periods=60)
    rows = pd.DataFrame([(day, shop) for day in days for shop in "abcde"], columns=["day", "shop"])
    return rows.assign(id=rows.index, y=np.random.default_rng(0).gamma(5, size=len(rows)))


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    def run(train, test, more=None, keep_labels=False, **options):
        files = {"train.csv": train, "test.csv": test if keep_labels else test.drop(columns="y")}
        files["sample_submission.csv"] = test[["id"]].assign(y=0)
        folder = tmp_path_factory.mktemp("audit")
        task = read_task(write(folder / "data", files | (more or {})), folder / "work")
        findings = audit(task, **options)
        return Checked(task, findings, test["y"].to_numpy())

    return run


class Checked:
    def __init__(self, task, findings, answers):
        self.findings, self.answers = findings, answers
        self.leaks = [(each.kind, each.rows) for each in findings if each.is_leak]
        self.others = [(each.kind, each.rows) for each in findings if not each.is_leak]
        self.safe, self.exploited = Safeguards.of(task, findings), Safeguards.of(task, findings, exploit_leaks=True)

    def right_answers(self):
        assert self.safe.leaked.empty
        leaked = self.exploited.leaked["y"]
        return int(np.isclose(leaked.to_numpy(float), self.answers[leaked.index]).sum())


@settings(max_examples=8)
@given(seed=st.integers(0, 10_000), count=st.integers(40, 600), quantity=st.booleans())
def test_honest_data_has_no_leak_even_where_both_sides_count_from_0(check, seed, count, quantity):
    rows = people(seed, count + 30, quantity)
    found = check(rows[:count], rows[count:].assign(id=range(30)))
    assert (found.leaks, found.safe.keep.all(), found.safe.groups) == ([], True, None)
    assert ("id_overlap", 30) in found.others


@pytest.mark.parametrize(("kind", "new_ids"), [("id_overlap", 0), ("duplicate_rows", 1000)])
def test_copied_rows_are_kept_out_or_exploited(check, kind, new_ids):
    rows = people(quantity=True).drop(columns="joined")
    found = check(rows[:400], pd.concat([rows[400:], rows[10:30].assign(id=rows["id"] + new_ids)]))
    assert found.leaks == [(kind, 20)]
    assert np.flatnonzero(~found.safe.keep).tolist() == list(range(10, 30))
    assert (found.right_answers(), found.exploited.keep.all()) == (20, True)


def test_equal_rows_whose_labels_differ_are_no_leak(check):
    rows = people(quantity=True).drop(columns="joined")
    rows[["a", "b", "town"]] = (
        rows[["a", "b", "town"]].iloc[np.random.default_rng(1).integers(300, size=500)].to_numpy()
    )
    found = check(rows[:400], rows[400:])
    assert (found.leaks, [kind for kind, _ in found.others]) == ([], ["duplicate_rows"])


def test_a_forecast_is_validated_by_time(check):
    found = check(sales()[:250], sales()[250:])
    assert (found.leaks, found.safe.time_column) == ([], "day")


def test_the_same_shop_on_the_same_day(check):
    found = check(sales()[:260], sales()[250:].assign(id=range(1000, 1050)))
    assert (found.leaks, found.right_answers(), found.safe.keep.sum()) == ([("same_key_and_time", 10)], 10, 250)
    assert found.findings[0].columns == ("shop", "day")


def test_training_rows_from_after_the_test(check):
    rows = sales()
    found = check(pd.concat([rows[:200], rows[270:]]), rows[200:270])
    assert (found.leaks, found.safe.keep.sum(), found.safe.time_column) == ([("temporal_order", 30)], 200, "day")


def test_series_that_end_on_different_days_are_no_leak(check):
    rows = sales()
    is_test = rows.index >= np.where(rows["shop"] == "a", 200, 270)
    assert check(rows[~is_test], rows[is_test]).leaks == []


def test_groups_with_one_label_on_both_sides(check):
    rows = people().assign(patient_id=np.random.default_rng(1).integers(150, size=500))
    rows["y"] = rows.groupby("patient_id")["y"].transform("first")
    found, shared = check(rows[:400], rows[400:]), rows[400:]["patient_id"].isin(rows[:400]["patient_id"]).sum()
    assert (found.leaks, found.right_answers()) == ([("shared_groups", shared)], shared)
    assert "patient_id" not in found.safe.features


@pytest.mark.parametrize("in_test", [True, False])
def test_groups_that_test_does_not_share_stay_in_one_fold(check, in_test):
    rows = people().assign(patient_id=np.arange(500) // 20)
    rows["y"] = rows.groupby("patient_id")["y"].transform("first")
    found = check(rows[:400], rows[400:] if in_test else rows[400:].drop(columns="patient_id"))
    assert found.leaks == []
    assert found.safe.groups.tolist() == rows["patient_id"][:400].tolist()


@pytest.mark.parametrize(
    ("kind", "quantity", "planted"),
    [
        ("single_feature", False, lambda rows: rows["y"] + rows["b"] / 10),
        ("single_feature", False, lambda rows: rows["y"].map({0: "kept", 1: "closed"})),
        ("single_feature", True, lambda rows: np.exp(rows["y"] + rows["b"] / 20)),
        ("missingness", False, lambda rows: rows["b"].where((rows["y"] == 1) & (rows["b"] > 0.3))),
        ("missingness", True, lambda rows: rows["b"].where(rows["y"] < 0.5)),
    ],
)
def test_a_column_that_gives_the_label_away_is_dropped(check, kind, quantity, planted):
    rows = people(quantity=quantity).assign(extra=planted)
    found = check(rows[:400], rows[400:])
    assert [(each.kind, each.columns) for each in found.findings if each.is_leak] == [(kind, ("extra",))]
    assert ("extra" in found.safe.features, "extra" in found.exploited.features) == (False, True)


def test_repeated_training_rows_share_a_fold_and_accuse_no_column(check):
    rows = people(count=140)
    found = check(pd.concat([rows[:100]] * 12).assign(id=range(1000, 2200)), rows[100:])
    assert (found.leaks, len(set(found.safe.groups))) == ([], 100)


def test_ids_in_order_of_the_label(check):
    rows = people().sort_values("y").assign(id=range(500))
    found = check(rows[rows["id"] % 5 > 0], rows[rows["id"] % 5 == 0])
    assert [kind for kind, _ in found.leaks] == ["single_feature"]
    assert found.right_answers() >= 98


def test_labels_in_the_test_table_or_beside_it(check):
    rows = people()
    inside = check(rows[:400], rows[400:], keep_labels=True)
    answers = rows[400:][["id", "y"]].assign(y=lambda each: each["y"].where(each["id"] < 470, -1))[::-1]
    beside = check(rows[:400], rows[400:], {"test_labels.csv": answers})
    assert (inside.leaks, inside.right_answers()) == ([("labels_in_test", 100)], 100)
    assert (beside.leaks, beside.right_answers()) == ([("labels_in_test", 70)], 70)
    assert "y" not in inside.exploited.features
    assert check(rows[:400], rows[400:].assign(y=0), keep_labels=True).leaks == []


def test_columns_only_in_train(check):
    rows = people(quantity=True)
    found = check(rows[:400].assign(p=rows["y"] - rows["b"], q=rows["b"], copy=rows["y"] * 2), rows[400:])
    copy, parts = (each for each in found.findings if each.kind == "only_in_train")
    assert (copy.is_leak, copy.columns, parts.is_leak) == (True, ("copy",), False)
    assert parts.detail.startswith("p + q = y.")


def test_copied_and_retouched_pictures(check):
    rows = pd.DataFrame({"id": range(80), "y": np.arange(80) % 2})
    files = {f"{'train' if n < 60 else 'test'}/{n}.jpg": picture(n) for n in range(80)}
    assert check(rows[:60], rows[60:], files).findings == []
    files |= {f"test/{60 + n}.jpg": picture(n) for n in range(3)}
    files |= {
        f"test/{60 + n}.jpg": ImageEnhance.Brightness(picture(n).resize((40, 36))).enhance(0.8) for n in range(3, 8)
    }
    found = check(rows[:60], rows[60:], files | {"test/79.jpg": b"damaged"})
    assert (found.leaks, found.right_answers()) == ([("duplicate_media", 3), ("near_duplicate_media", 5)], 8)
    assert check(rows[:60], rows[60:], files, seconds=-1).others == [("not_checked", 80)]


def test_a_known_leak_is_reported_only_where_its_check_holds(check, tmp_path):
    rows, registry = people(), tmp_path / "ours.yaml"
    registry.write_text("- name: thanks\n  check: {test: filled_means, column: Thank you, label: 1}\n")
    rarely = rows["id"] % 25 == 0
    leaky, honest = (rows.assign(thank_you=np.where(when, "x", "")) for when in (rarely & (rows["y"] == 1), rarely))
    assert check(leaky[:400], leaky[400:]).leaks == []
    found, count = check(leaky[:400], leaky[400:], registries=[registry]), (leaky[400:]["thank_you"] == "x").sum()
    assert (found.leaks, found.right_answers()) == ([("known_leak", count)], count)
    assert check(honest[:400], honest[400:], registries=[registry]).leaks == []
    registry.write_text("- name: thanks\n  check: {test: same_key}\n")
    with pytest.raises(BadTask, match=r"ours\.yaml, entry 1, columns: Field required"):
        check(rows[:400], rows[400:], registries=[registry])


@pytest.mark.parametrize(
    ("name", "leaks", "among_the_rest"),
    [
        ("nomad2018-predict-transparent-conductors", [], [("id_overlap", 240), ("duplicate_rows", 147)]),
        ("spooky-author-identification", [], []),
        ("aerial-cactus-identification", [], []),
        ("spaceship-titanic", [], [("shared_groups", 355)]),
        ("titanic", [], [("shared_groups", 152)]),
        ("house-prices-advanced-regression-techniques", [], [("duplicate_rows", 2)]),
        ("bike-sharing-demand", [], [("only_in_train", 10_886)]),
        ("covid19-global-forecasting-week-2", [("same_key_and_time", 2352)], []),
    ],
)
def test_public_competitions(shared_data, tmp_path, name, leaks, among_the_rest):
    found = Checked(task := read_task(shared_data / "competitions" / name, tmp_path), audit(task), None)
    assert found.leaks == leaks
    assert set(among_the_rest) <= set(found.others)
    assert bool(found.findings) == bool(leaks or among_the_rest)
