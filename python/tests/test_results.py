"""Results keep their metadata, and never outlive a change to their values."""

import pickle

import numpy as np
import pandas as pd
from support import DIGITS, Case, command, fit_rbf

import krr


class Tables(Case):
    def test_same_as_the_command(self) -> None:
        want = command("run", DIGITS, "--label", "digit", "--head", 200, "--samples", "20,50", "--ridge", "0.01,1")
        for data in DIGITS, pd.read_csv(DIGITS):
            curve = krr.run(data, label="digit", head=200, samples=np.array([20.0, 50.0]), ridge=[0.01, 1])
            self.same(curve, want)
        self.assertIn("accuracy", curve.answer.lower())
        self.assertIn("200", curve.summary)
        self.assertIn(curve.answer, repr(curve))
        self.assertNotIn(curve.answer, repr(curve.head(1)))

    def test_metadata_goes_from_call_to_call(self) -> None:
        curve = krr.curve(krr.eigen(krr.gram(krr.ingest(self.frame, target="price"))), ridge="best")
        self.assertTrue(curve["eg_fresh"].notna().all())
        self.assertEqual([step["command"] for step in curve.history], ["ingest", "gram", "eigen", "curve"])

    def test_save_load_copy_and_pickle(self) -> None:
        model = fit_rbf(self.x, self.y, output=self.folder / "output.parquet")
        model.save(self.folder / "model.v2")
        with self.assertRaisesRegex(krr.UsageError, "only as Parquet"):
            model.save(self.folder / "model.csv")
        loaded = [krr.load(self.folder / name) for name in ("model.v2", "output.parquet")]
        for again in *loaded, model.copy(), pickle.loads(pickle.dumps(model)):
            self.predicts(again, self.new)

    def test_long_metadata(self) -> None:
        """Over 16 MiB, it lies outside the footer."""
        random = np.random.default_rng(1)
        frame = self.frame.assign(note=[random.bytes(120_000).hex() for _ in range(80)])
        spectrum = krr.eigen(krr.gram(krr.ingest(frame, target="price", keep="note")))
        spectrum.save(self.folder / "spectrum.parquet")
        self.assertIn(b"krr.points.at", (self.folder / "spectrum.parquet").read_bytes())
        for again in spectrum, krr.load(self.folder / "spectrum.parquet"):
            self.assertTrue(krr.curve(again, samples=20)["eg_fresh"].notna().all())

    def test_changes_are_obeyed(self) -> None:
        data = krr.ingest(self.x, self.y)
        with self.assertRaisesRegex(ValueError, "read-only"):
            data["x"][0][0] = 1
        with self.assertWarnsRegex(krr.KrrWarning, "has been changed"):
            self.assertEqual(len(krr.gram(data[:10])), 10)
        data["x"] = data["x"] * 2
        with self.assertWarnsRegex(krr.KrrWarning, "has been changed"):
            doubled = krr.gram(data, kernel="linear")
        np.testing.assert_allclose(np.stack(doubled["k"]), 4 * np.stack(krr.gram(krr.ingest(self.x), kernel="linear")["k"]))

    def test_a_changed_model_is_refused(self) -> None:
        model = fit_rbf(self.x, self.y)
        model.loc[0, "id"] = 1000
        with self.assertWarns(krr.KrrWarning), self.assertRaisesRegex(krr.Error, r"^model: .*krr\.fit"):
            krr.predict(model, self.new)

    def test_output(self) -> None:
        path = self.folder / "rows.csv"
        self.frame.to_csv(path, index=False)
        curve = krr.run(path, target="price", samples=[10, 20], tag={"site": "a=b"}, output=self.folder / "curve.csv")
        np.testing.assert_allclose(pd.read_csv(self.folder / "curve.csv")["score"], curve["score"])
        self.assertEqual(set(curve["site"]), {"a=b"})
        with self.assertRaisesRegex(krr.UsageError, "also an input"):
            krr.run(path, target="price", output=path)
        self.assertEqual(len(pd.read_csv(path)), 80)

    def test_estimate(self) -> None:
        self.assertEqual(list(krr.run(self.x, self.y, estimate=True, output=self.folder / "no.csv")), ["task", "bytes", "flops"])
        self.assertFalse((self.folder / "no.csv").exists())

    def test_synth(self) -> None:
        self.same(krr.synth("linear", dim=5, exact=True), command("synth", "linear", "--dim", 5, "--exact"))


class Pictures(Case):
    def test_plot_and_show(self) -> None:
        curves = [krr.run(self.x, self.y, kernel=kernel) for kernel in ("rbf", "laplace")]
        picture = krr.plot(*curves, names=["first, of two", "second"])
        self.assertIn("first, of two", picture._repr_svg_() or "")
        picture.save(self.folder / "curves.png")
        self.assertEqual((self.folder / "curves.png").read_bytes()[:4], b"\x89PNG")
        self.assertEqual(krr.plot(curves, output=self.folder / "curves.pdf").format, "pdf")
        self.assertIn("<iframe", krr.plot(curves[0], format="html")._repr_html_() or "")
        self.assertIn("--kernel rbf", krr.show(curves[0], history=True))
