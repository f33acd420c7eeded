"""Scores and classifiers beside scikit-learn's, and trajectory errors beside evo's."""

import csv
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import ours, probe, simulated
from sklearn import metrics
from sklearn.svm import LinearSVC


def rows(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flat")
    return [
        simulated(folder, f"flat --size 320x240 {options}") for options in ("--rate 2", "--drive test --light night")
    ]


def test_room_measures_are_scikit_learn_s(runs, tmp_path):
    (tour, test), site = runs, tmp_path / "site.map"
    ours("teach", tour, "-o", site, "--method", "vlad", threads=2)
    truth, named = (
        [row["room"] for row in rows(text)]
        for text in ((test / "frames.csv").read_text(), ours("locate", site, test).printed)
    )
    score = json.loads(ours("evaluate", site, test, "--json").printed)["rooms"]
    macro = metrics.precision_recall_fscore_support(
        truth, named, labels=score["rooms"], average="macro", zero_division=0
    )
    expected = [
        metrics.accuracy_score(truth, named),
        metrics.recall_score(truth, named, labels=sorted(set(truth)), average="macro"),
        *macro[:3],
    ]
    assert [score[key] for key in ("accuracy", "mean_diagonal", "precision", "recall", "f1")] == pytest.approx(expected)
    assert score["confusion"] == metrics.confusion_matrix(truth, named, labels=[*score["rooms"], ""])[:-1].tolist()
    assert 0.2 < score["accuracy"] < 1


def test_the_support_vector_machines_are_liblinear_s():
    random, labels = np.random.default_rng(0), np.arange(600) % 4
    vectors = (0.05 * random.normal(size=(4, 50))[labels] + 0.14 * random.normal(size=(600, 50))).astype("f4")
    [weights] = probe("svm", vectors=vectors, labels=labels.astype("f4"), costs=np.ones(1, "f4"))["weights"]
    expected = LinearSVC().fit(vectors, labels).coef_.T
    assert np.linalg.norm(np.reshape(weights, (50, 4)) - expected) < 0.02 * np.linalg.norm(expected)


def test_evo_reads_the_trajectory_and_agrees(runs, tmp_path):
    (tour, test), site = runs, tmp_path / "site.map"
    ours("teach", tour, "-o", site, threads=2)
    ours("locate", site, test, "-o", tmp_path / "found.tum")
    halves = [(row, float(row["yaw"]) / 2) for row in rows((test / "frames.csv").read_text())]
    lines = [f"{row['time']} {row['x']} {row['y']} 0 0 0 {math.sin(half)} {math.cos(half)}\n" for row, half in halves]
    (tmp_path / "truth.tum").write_text("".join(lines))
    command = [Path(sys.executable).with_name("evo_ape"), "tum", "truth.tum", "found.tum", "--project_to_plane", "xy"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)}, text=True)
    evo = {name: float(value) for name, value in re.findall(r"(max|mean|median)\s+([\d.]+)", printed)}
    errors = json.loads(ours("evaluate", site, test, "--json").printed)["error_m"]
    assert evo == pytest.approx({"max": errors["worst"], "mean": errors["mean"], "median": errors["median"]}, abs=1e-4)
