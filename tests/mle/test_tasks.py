import gzip
import io
import tarfile

import numpy as np
import pandas as pd
import py7zr
import pytest
from pandas import DataFrame as Table

from mle.errors import BadTask, UnknownMetric
from mle.task import read_task
from mle.task.archives import Limits
from tests.mle.layouts import content_of, picture, write

N = 12
IDS, NEW = list(range(N)), [102, 100, 101]
X, BITS, PETS = np.arange(N) / 7, [0, 1] * 6, ["cat", "dog", "eel"] * 4
SENTENCES = [f"the quick brown fox number {n} jumps over the dog" for n in range(N)]
TEST = Table({"id": sorted(NEW), "x": [0.0, 0.1, 0.2]})
PLAIN = {
    "train.csv": Table({"id": IDS, "x": X, "y": BITS}),
    "test.csv": TEST,
    "sample_submission.csv": Table({"id": NEW, "y": 0}),
}


@pytest.fixture
def read(tmp_path):
    return lambda files, **options: read_task(write(tmp_path / "data", files), tmp_path / "work", **options)


def pictures(folder, names, ending=".png"):
    return {f"{folder}{name}{ending}": picture(seed, 8) for seed, name in enumerate(names)}


def filled(task, rows=(0, 1, 2)):
    """The submission of a model that gives the test rows the labels of these training rows."""
    return task.to_submission(task.as_predictions(task.train.iloc[list(rows)])).to_csv(index=False).splitlines()


# name: files, metric, then the kind, the problem and the first two lines of a filled submission
LAYOUTS = {
    "plain": (PLAIN, "auc", "tabular binary", "id,y 102,0.0"),
    "zipped tables": (
        {f"{name}.zip": {name: table} for name, table in PLAIN.items()}, "accuracy", "tabular binary", "id,y 102,0",
    ),
    "gzipped, in other letter case": (
        {"Train.csv.gz": gzip.compress(content_of("", PLAIN["train.csv"])), "Test.csv": TEST.rename(columns=str.upper),
         "sampleSubmission.csv": Table({"Id": NEW, "Y": 0})},
        "auc", "tabular binary", "Id,Y 102,0.0",
    ),
    "json with lists": (
        {"train.json": Table({"id": IDS, "food": PETS, "parts": [s.split() for s in SENTENCES]}),
         "test.json": Table({"id": NEW, "parts": [["a", "b"]] * 3}),
         "sample_submission.csv": Table({"id": NEW, "food": "cat"})},
        "accuracy", "text multiclass", "id,food 102,cat",
    ),
    "a column a class, in another order": (
        PLAIN | {"train.csv": Table({"id": IDS, "x": X, "pet": PETS}),
                 "sample_submission.csv": Table({"id": NEW, "eel": 0, "cat": 0, "dog": 0})},
        "log_loss", "tabular multiclass", "id,eel,cat,dog 102,0.0,1.0,0.0",
    ),
    "a column a class, with a prefix": (
        PLAIN | {"train.csv": Table({"id": IDS, "x": X, "y": BITS}),
                 "sample_submission.csv": Table({"id": NEW, "class_1": 0, "class_0": 0})},
        "log_loss", "tabular binary", "id,class_1,class_0 102,0.0,1.0",
    ),
    "one-hot targets and images named by id": (
        {"train.csv": Table({"image_id": [f"Train_{n}" for n in IDS]}).join(pd.get_dummies(PETS, dtype=int)),
         "test.csv": Table({"image_id": [f"Test_{n}" for n in range(3)]}),
         "sample_submission.csv": Table({"image_id": [f"Test_{n}" for n in range(3)], "cat": 0, "dog": 0, "eel": 0}),
         **pictures("images/Train_", IDS), **pictures("images/Test_", range(3))},
        "auc", "image multiclass", "image_id,cat,dog,eel Test_0,1.0,0.0,0.0",
    ),
    "several labels": (
        {"train.csv": Table({"id": IDS, "text": SENTENCES, "rude": BITS, "long": [1, 1, 0] * 4}),
         "test.csv": Table({"id": NEW, "text": SENTENCES[:3]}),
         "sample_submission.csv": Table({"id": NEW, "rude": 0.5, "long": 0.5})},
        "auc", "text multilabel", "id,rude,long 102,0.0,1.0",
    ),
    "lists of labels": (
        PLAIN | {"train.csv": Table({"id": IDS, "x": X, "y": ["b a", "a", "b", ""] * 3})},
        "f1_samples", "tabular multilabel", "id,y 102,a b",
    ),
    "labels with spaces": (
        PLAIN | {"train.csv": Table({"id": IDS, "x": X, "y": ["Common wheat", "Common chickweed", "Maize"] * 4})},
        "f1_micro", "tabular multiclass", "id,y 102,Common wheat",
    ),
    "the likeliest two": (
        PLAIN | {"train.csv": Table({"id": IDS, "x": X, "y": PETS[::-1]})}, "map@2", "tabular multiclass",
        "id,y 102,eel cat",
    ),
    "ratings": (
        PLAIN | {"train.csv": Table({"id": IDS, "x": X, "y": [3, 1, 2] * 4})},
        "qwk", "tabular regression", "id,y 102,3",
    ),
    "no id, and the inputs in the sample": (
        {"train.csv": Table({"Insult": BITS, "Comment": SENTENCES}), "test.csv": Table({"Comment": ["a b", "c", "d"]}),
         "sample_submission_null.csv": Table({"Insult": 0, "Comment": ["a b", "c", "d"]})},
        "auc", "text binary", "Insult,Comment 0.0,a b",
    ),
    "an id only in the sample, and another name for the target": (
        {"train.csv": Table({"label": BITS, "x": X}), "test.csv": TEST[["x"]],
         "sample_submission.csv": Table({"ImageId": [1, 2, 3], "Predicted": 0})},
        "accuracy", "tabular binary", "ImageId,Predicted 1,0",
    ),
    "no sample, and ids with zeros": (
        {"train.csv": PLAIN["train.csv"], "test.csv": TEST.assign(id=["007", "008", "009"])}, "rmse",
        "tabular regression", "id,y 007,0.0",
    ),
    "labels.csv as the training table": (
        {"labels.csv": PLAIN["train.csv"], "test.csv": TEST, "sample_submission.csv": PLAIN["sample_submission.csv"]},
        "rmse", "tabular regression", "id,y 102,0.0",
    ),
    "features and labels apart": (
        PLAIN | {"train.csv": Table({"id": IDS, "x": X}), "train_labels.csv": Table({"id": IDS, "y": BITS})[::-1]},
        "auc", "tabular binary", "id,y 102,0.0",
    ),
    "one table for both": (
        {"data.csv": pd.concat([PLAIN["train.csv"], TEST]), "sample_submission.csv": PLAIN["sample_submission.csv"]},
        "accuracy", "tabular binary", "id,y 102,0",
    ),
    "train_labels.csv with folders of images": (
        {"train_labels.csv": Table({"id": IDS, "label": BITS}), "sample_submission.csv": Table({"id": NEW, "label": 0}),
         **pictures("train/", IDS), **pictures("test/", NEW)},
        "auc", "image binary", "id,label 102,0.0",
    ),
    "a folder a class": (
        {**pictures("train/", [f"{pet}/{n}" for n, pet in enumerate(PETS)]), **pictures("test/", NEW),
         "sample_submission.csv": Table({"file": [f"{n}.png" for n in NEW], "species": "dog"})},
        "f1_micro", "image multiclass", "file,species 102.png,cat",
    ),
    "labels at the start of file names": (
        {"train.zip": pictures("train/", [f"{pet}.{n}" for n in range(6) for pet in ("cat", "dog")], ".jpg"),
         "test.zip": pictures("test/", [1, 2, 3], ".jpg"),
         "sample_submission.csv": Table({"id": [1, 2, 3], "label": 0.5})},
        "log_loss", "image binary", "id,label 1,0.0",
    ),
    "labels at the end of the names of sounds": (
        {"train2.zip": {f"train2/2009_{n:02}s_TRAIN{n}_{n % 2}.aif": b"." for n in IDS},
         "test2.zip": {f"test2/2009_Test{n}.aif": b"." for n in NEW},
         "sampleSubmission.csv": Table({"clip": [f"2009_Test{n}.aif" for n in NEW], "probability": 0})},
        "auc", "general binary", "clip,probability 2009_Test102.aif,0.0",
    ),
    "text to text, with an id made of two columns": (
        {"en_train.csv": Table({"sentence_id": range(30), "token_id": 0, "before": [f"w{n}" for n in range(30)],
                                "after": [f"w{n}" for n in range(30)], "class": "PLAIN"}),
         "en_test_2.csv": Table({"sentence_id": [0, 0, 1], "token_id": [0, 1, 0], "before": "w"}),
         "en_sample_submission_2.csv": Table({"id": ["0_0", "0_1", "1_0"], "after": "w"})},
        "accuracy", "general text", "id,after 0_0,w0",
    ),
    "a forecast": (
        {"train.csv": Table({"date": [f"{day}/01/2020" for day in range(5, 5 + N)], "sales": X}),
         "test.csv": Table({"id": NEW, "date": ["01/02/2020", "02/02/2020", "03/02/2020"]}),
         "sample_submission.csv": Table({"id": NEW, "sales": 0})},
        "smape", "time_series regression", "id,sales 102,0.0",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(read, name):
    files, metric, kind, lines = LAYOUTS[name]
    task = read(files, metric=metric)
    assert (f"{task.kind} {task.problem}", " ".join(filled(task)[:2])) == (kind, lines)
    assert len(task.test) == 3
    assert not set(task.targets) & {*task.features, *task.test.columns}


def test_test_rows_follow_the_sample_and_side_tables_are_joined(read):
    task = read(
        PLAIN | {"train.csv": PLAIN["train.csv"].assign(shop=BITS), "test.csv": TEST.assign(shop=[1, 0, 0])}
        | {"shops.csv": Table({"shop": [1, 0], "town": ["Ayr", "Ely"]}), "test_labels.csv": TEST[["id"]].assign(y=1)}
    )  # fmt: skip
    assert task.test[["x", "town"]].to_numpy().tolist() == [[0.2, "Ely"], [0.0, "Ayr"], [0.1, "Ely"]]
    assert task.features == ("x", "shop", "town")


def test_files_of_one_name_are_taken_from_their_own_side(read):
    sample = Table({"id": [1, 2], "y": 0})
    task = read(
        {"train.csv": PLAIN["train.csv"][["id", "y"]], "sample.csv": sample}
        | pictures("train/", IDS)
        | pictures("test/", [1, 2])
    )
    assert task.train["file"][1].endswith("train/1.png")
    assert task.test["file"][0].endswith("test/1.png")


@pytest.mark.parametrize(
    ("labels", "column", "description", "positive"),
    [
        (["Yes", "No"], "y", "", "Yes"),
        (["abnormal", "normal"], "y", "", "abnormal"),
        (["cat", "dog"], "y", "Predict the probability that the image is a cat.", "cat"),
        (["fake", "real"], "y", "(1 = fake, 0 = real)", "fake"),
        (["iceberg", "ship"], "is_iceberg", "", "iceberg"),
    ],
)
def test_the_class_that_a_probability_is_of(read, labels, column, description, positive):
    train, sample = Table({"id": IDS, "x": X, "y": labels * 6}), Table({"id": NEW, column: 0.5})
    task = read(
        PLAIN | {"train.csv": train, "sample_submission.csv": sample, "description.md": description}, metric="auc"
    )
    assert task.classes[1] == positive


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffid;x;y\r\n1;0,5;None\r\n2;1,5;NA\r\n;;\r\n3;;None\r\n",
        "Sales of March\n\nid\tx\ty\n1\t0.5\tNone\n2\t1.5\tNA\n3\tn/a\tNone\n",
        'id,x,y\n1,$0.50,None\n2,"$1.50",NA\n3,-,None\n',
        "id, x, y,\n1, 0.5, None,\n\n2, 1.5, NA,\n3, NA, None,\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    task = read(PLAIN | {"train.csv": text})
    assert (task.train["x"].fillna(-1).tolist(), set(task.classes)) == ([0.5, 1.5, -1], {"NA", "None"})


def test_an_archive_is_read_as_its_folder_is_and_private_stays_packed(tmp_path):
    files = {f"shop/public/{name}": table for name, table in PLAIN.items()} | {"shop/private/train.csv": "secret"}
    folder = write(tmp_path / "data", files)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar, py7zr.SevenZipFile(tmp_path / "a.7z", "w") as seven:
        tar.add(folder / "shop", "./shop")
        seven.writeall(folder / "shop", "shop")
    (folder / "shop/public/test_labels.csv").symlink_to(folder / "shop/private/train.csv")
    sources = folder, tmp_path / "a.tar.gz", tmp_path / "a.7z", write(tmp_path / "sent", {"a.zip": files})
    tasks = [read_task(source, tmp_path / f"work{n}") for n, source in enumerate(sources)]
    assert len({(task.name, task.datasets) for task in tasks}) == 1
    assert len(tasks[0].datasets) == 3
    assert list(tmp_path.glob("work*/**/private")) == []


def test_links_in_a_tar_are_not_followed(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        for name, table in PLAIN.items():
            (item := tarfile.TarInfo(name)).size = len(content := content_of(name, table))
            tar.addfile(item, io.BytesIO(content))
        link = tarfile.TarInfo("description.md")
        link.type, link.linkname = tarfile.SYMTYPE, str(write(tmp_path, {"mine.md": "secret"}) / "mine.md")
        tar.addfile(link)
    assert read_task(tmp_path / "a.tar", tmp_path / "work").description == ""


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"notes.txt": "."}, {}, "needs a sample submission or a test table"),
        (PLAIN | {"a.zip": {"../../out.csv": "."}}, {}, "would land outside"),
        (PLAIN | {"a.zip": {"big": "0" * 5000}}, {"limits": Limits(bytes=1000)}, "past the limit of 1,000 bytes"),
        (PLAIN | {"a.zip": {"b.zip": {"c.zip": {"d.zip": {"e": "."}}}}}, {}, "nested more than 3 deep"),
        (PLAIN | {"a.zip": b"PK broken"}, {}, "a.zip: cannot be expanded"),
        (PLAIN | {"train.csv": "id,x,y\n"}, {}, "train.csv: has no rows"),
        (PLAIN | {"train.csv": "id,x,y\n1,2,0\n2,3,4,1\n"}, {}, "train.csv: cannot be read as a table .*line 3"),
        (PLAIN | {"train.csv": "id,x,y\n1,é,0\n".encode("cp1252")}, {}, "Save it again as UTF-8"),
        (PLAIN | {"train.csv": "id,x,y\n1,2,0\n2,3,1\nTotal,5,1\n"}, {}, "is a total and not data"),
        (PLAIN | {"test.csv": TEST[:2]}, {}, 'test.csv: lacks the id "102"'),
        (PLAIN | {"train.csv": Table({"id": IDS, "x": X, "a": X, "b": X})}, {}, "a, b. Name it with --target"),
        (PLAIN | {"train.csv": Table({"id": IDS, "x": X, "y": X * 9})}, {"metric": "accuracy"}, "is a quantity"),
        (PLAIN | {"train.csv": Table({"id": IDS, "x": X, "y": PETS})}, {"metric": "rmse"}, 'it has "cat"'),
        (PLAIN | {"train.csv": Table({"id": IDS, "x": X, "y": -X})}, {"metric": "rmsle"}, "rmsle is undefined"),
        (PLAIN, {"metric": "goodness"}, 'Unknown metric "goodness"'),
    ],
)
def test_bad_input_is_named(read, files, options, message):
    with pytest.raises(BadTask, match=message):
        read(files, **options)


def test_amounts_are_numbers_and_a_stray_word_is_named(read):
    task = read(PLAIN | {"train.csv": "id;x;y\n1;1.200;0\n2;(2,5);1\n3;1.234,5;1\n"})
    assert task.train["x"].tolist() == [1200, -2.5, 1234.5]
    task = read(PLAIN | {"train.csv": PLAIN["train.csv"].assign(x=[*X[1:], "about 3"])})
    assert task.notes == ('"x" is mostly numbers, but is read as text because of cells such as "about 3".',)


def test_a_key_that_repeats_a_date_is_no_feature(read):
    when = [f"2015-01-{day:02} 10:00:00 UTC" for day in range(1, 16)]
    rows = Table({"key": [f"{each[:19]}.0000001" for each in when], "when": when, "y": range(15)})
    test = rows[1::5]
    files = {"labels.csv": rows.drop(test.index), "test.csv": test[["key", "when"]], "sample.csv": test[["key", "y"]]}
    task = read(files, metric="rmse")
    assert (task.kind, task.features, task.time_column) == ("tabular", ("when",), "when")


def test_accuracy_is_never_assumed(read):
    task = read(PLAIN | {"description.md": "Predict y with the best accuracy that you can."})
    with pytest.raises(UnknownMetric, match="Pass --metric"):
        _ = task.metric


@pytest.mark.parametrize("labels", [["01", "02", "10"], ["TRUE", "FALSE", "TRUE"], ["false", "true", "true"]])
def test_labels_keep_their_spelling(read, labels):
    files = {"train.csv": Table({"id": IDS, "x": X, "y": labels * 4})}
    task = read(PLAIN | files | {"sample_submission.csv": Table({"id": NEW, "y": labels[0]})}, metric="accuracy")
    assert [line.split(",")[1] for line in filled(task)[1:]] == labels


@pytest.mark.parametrize(
    ("description", "churned"),
    [
        ("Predict the probability that a customer has churned.", 6),
        ("The positive class is `churned`.", 6),
        ("Give the chance that a customer has not stayed.", 3),
    ],
)
def test_the_class_that_is_looked_for_is_the_one_that_is_scored(read, description, churned):
    train = Table({"id": IDS, "x": X, "y": ["churned"] * churned + ["stayed"] * (N - churned)})
    task = read(PLAIN | {"train.csv": train, "description.md": description}, metric="auc")
    assert task.classes == ("stayed", "churned")
