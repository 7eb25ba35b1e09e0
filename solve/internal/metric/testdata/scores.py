"""Writes scores.json: random weighted predictions, with ties, and scikit-learn's scores of them."""

import json
from pathlib import Path

import numpy as np
from sklearn import metrics

ROWS = 24
rng = np.random.default_rng(0)
cases = []
for outputs in (1, 3):
    w, f = rng.integers(1, 5, ROWS), rng.normal(size=(ROWS, outputs)).round(1)
    y = (f + rng.normal(size=f.shape)).round(1)
    scores = {
        "rmse": metrics.root_mean_squared_error(y, f, sample_weight=w),
        "mae": metrics.mean_absolute_error(y, f, sample_weight=w),
        "r2": metrics.r2_score(y, f, sample_weight=w),
    }
    cases.append({"Weights": w.tolist(), "Y": y.tolist(), "F": f.tolist(), "Scores": scores})

    true, said = (y[:, 0] > 0.3, f[:, 0] > 0) if outputs == 1 else (y.argmax(1), f.argmax(1))
    coded = np.where(true, 1, -1)[:, None] if outputs == 1 else np.eye(outputs)[true]
    scores = {
        "accuracy": metrics.accuracy_score(true, said, sample_weight=w),
        "balanced-accuracy": metrics.balanced_accuracy_score(true, said, sample_weight=w),
        "auc": metrics.roc_auc_score(coded, f, sample_weight=w),
    }
    cases.append({"Weights": w.tolist(), "Y": coded.tolist(), "F": f.tolist(), "Scores": scores})
Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
