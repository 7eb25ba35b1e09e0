"""Proposition 1 in plain numpy, independent of the Go code: python proposition.py > proposition.json"""

import json

import numpy as np
from scipy.optimize import brentq
from scipy.spatial.distance import cdist


def predict(k, y, p, q, samples, ridge, noise):
    p, q, on = p / p.sum(), q / q.sum(), p > 0
    root = np.sqrt(p[on])
    eta, u = np.linalg.eigh(root[:, None] * k[np.ix_(on, on)] * root)
    keep = eta > len(eta) * np.finfo(float).eps * eta[-1]
    eta, u = eta[keep][::-1], u[:, keep][:, ::-1]
    psi, a = k[:, on] @ (root[:, None] * u), u.T @ (root[:, None] * y[on])
    floor = max(ridge, 1e-60)
    kappa = np.exp(brentq(lambda t: floor / np.exp(t) + np.sum(eta / (samples * eta + np.exp(t))) - 1, -200, 10, xtol=1e-14))
    shrink = 1 / (samples * eta + kappa)
    mean = psi @ (samples * shrink[:, None] * a)
    bias, v = ((y - mean) ** 2).sum(1), samples * psi**2 @ shrink**2
    gamma = samples * np.sum((eta * shrink) ** 2)
    variance = v * (noise * y.shape[1] + p @ bias) / (1 - gamma)
    phi = psi[:, :3] / eta[:3]
    prime = phi.T @ (q[:, None] * phi) - (1 - q @ v) / (1 - gamma) * np.eye(3)
    curve = {"bias": q @ bias, "variance": q @ variance, "eg": q @ (bias + variance), "eg_matched": p @ (bias + variance)}
    curve.update(kappa=kappa, gamma=gamma, gamma_prime=q @ v)
    by_point, values = (bias + variance).tolist(), np.linalg.eigvalsh(prime)[::-1].tolist()
    return {"curve": curve, "byPoint": by_point, "mean": mean.ravel().tolist(), "primeEigenvalues": values}


rng = np.random.default_rng(0)
x = rng.normal(size=(24, 5)).round(2)
y = np.c_[np.sin(x[:, 0]) + x[:, 1] * x[:, 2], rng.normal(size=24)].round(2)
kernels = {"laplace": np.exp(-cdist(x, x) / 2), "linear": x @ x.T / 5}
uniform, head = np.ones(24), 1.0 * (np.arange(24) < 16)
rough, other = rng.integers(0, 4, size=(2, 24)).astype(float)
cases = [
    ("matched", "laplace", uniform, uniform, 6, 0.01, 0),
    ("matched with noise", "laplace", uniform, uniform, 12, 0.1, 0.3),
    ("weighted", "laplace", rough + 1, rough + 1, 8, 0.01, 0.1),
    ("zeros in both measures", "laplace", rough, other, 8, 0.01, 0.1),
    ("separate test rows", "laplace", head, 1 - head, 10, 0.001, 0),
    ("ridge 0", "laplace", head, 1 - head, 10, 0, 0.2),
    ("ridge 0 past the rank", "laplace", head, 1 - head, 40, 0, 0.2),
    ("weights over 30 decades", "laplace", 10.0 ** np.r_[-np.arange(20) / 10, -9, -15, -22, -30], uniform, 5, 0.01, 0.1),
    ("rank 5", "linear", uniform, uniform, 3, 0, 0),
    ("rank 5 past the rank", "linear", rough, other, 15, 0, 0.1),
]
lines = [
    {"name": name, "kernel": kernel, "train": p.tolist(), "test": q.tolist(), "samples": samples, "ridge": ridge, "noise": noise}
    | predict(kernels[kernel], y, p, q, samples, ridge, noise)
    for name, kernel, p, q, samples, ridge, noise in cases
]
print(f'{{"x": {x.tolist()},\n"y": {y.tolist()},\n"cases": [\n' + ",\n".join(map(json.dumps, lines)) + "]}")
