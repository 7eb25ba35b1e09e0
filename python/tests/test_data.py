"""Every kind of input gives the result that algebra does."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import scipy.sparse
from support import Case, fit_rbf, ridge_regression

import krr


class Inputs(Case):
    def test_tables(self) -> None:
        new = pd.DataFrame(self.new, columns=["a", "b", "c"])[["c", "a", "b"]]
        for convert in pd.DataFrame, pl.from_pandas, pa.Table.from_pandas, lambda frame: frame.to_dict("list"):
            with self.subTest(convert):
                self.predicts(fit_rbf(convert(self.frame), target="price"), convert(new))

    def test_arrays(self) -> None:
        for convert in np.asarray, np.asfortranarray, np.ndarray.tolist, list, scipy.sparse.lil_matrix, pd.DataFrame:
            with self.subTest(convert):
                self.predicts(fit_rbf(convert(self.x), self.y), convert(self.new))
        for column in list, pd.Series, pl.Series, pa.array, lambda y: y[:, None]:
            with self.subTest(column):
                self.predicts(fit_rbf(self.x, column(self.y)), self.new)

    def test_several_targets(self) -> None:
        y = np.column_stack([self.y, self.y**2])
        self.predicts(fit_rbf(self.x, y), self.new, ridge_regression(self.x, y, self.new))

    def test_paths_and_several_inputs(self) -> None:
        self.frame[:30].to_csv(self.folder / "-first, part.csv", index=False)
        model = fit_rbf([self.folder / "-first, part.csv", self.frame[30:]], target="price")
        self.predicts(model, pd.DataFrame(self.new, columns=["a", "b", "c"]))

    def test_index_is_no_feature_and_comes_back(self) -> None:
        new = pd.DataFrame(self.new, columns=["a", "b", "c"], index=list("tuvwxyz"))
        model = fit_rbf(self.frame.set_index(self.y * 2), target="price")
        self.predicts(model, new)
        self.assertEqual(list(krr.predict(model, new).index), list("tuvwxyz"))

    def test_select_gives_the_pools_index(self) -> None:
        rows = self.frame.assign(name=[f"home {i}" for i in range(80)]).set_index(np.arange(80)[::-1] * 3)
        rows.iloc[30:, 3] = np.nan
        for data, pool in (rows, None), (rows[:30], rows[30:].drop(columns="price")):
            chosen = krr.select(data, target="price", keep="name", pool=pool, samples=5)
            self.assertEqual(list(rows.loc[chosen.index, "name"]), list(chosen["name"]))
            self.assertTrue(rows.loc[chosen.index, "price"].isna().all())

    def test_named_index_can_be_named(self) -> None:
        frame = self.frame.set_index(pd.Index(np.arange(80) // 4, name="home"))
        data = krr.ingest(frame, target="price", group="home")
        self.assertEqual(list(data["holdout_group"]), list(np.arange(80) // 4 * 4))
        self.assertEqual(len(data["x"][0]), 3)

    def test_categoricals_are_one_hot(self) -> None:
        codes = np.arange(80) % 4
        for frame in (
            self.frame.assign(kind=pd.Categorical(codes * 10)),
            self.frame.assign(kind=pd.cut(codes, 4)),
            pl.from_pandas(self.frame).with_columns(kind=pl.Series(codes.astype(str)).cast(pl.Categorical)),
        ):
            x = np.stack(krr.ingest(frame, target="price")["x"])
            np.testing.assert_array_equal(x[:, 3:] @ x[:, 3:].T, codes[:, None] == codes)

    def test_column_names(self) -> None:
        for names in [3, 2, 1, 0], ["a,b", "c\\", "-d", "e, f"], [("x", 1), ("x", 2), ("x", 3), ("y", 1)]:
            with self.subTest(names):
                frame = pd.DataFrame(self.frame.to_numpy(), columns=names).assign(other=1.5)
                model = fit_rbf(frame, target=names[3], features=names[:3])
                self.predicts(model, pd.DataFrame(self.new, columns=names[:3]))

    def test_a_number_is_no_position(self) -> None:
        with self.assertRaisesRegex(krr.UsageError, "target= .* no column is called 3"):
            krr.ingest(self.frame, target=3)

    def test_array_for_a_column(self) -> None:
        groups = np.arange(80) // 4
        self.assertEqual(list(krr.ingest(self.x, self.y, group=groups)["holdout_group"]), list(groups * 4))
        self.predicts(fit_rbf(self.x, self.y, group=groups), self.new)

    def test_keywords_that_take_files(self) -> None:
        y_new = np.arange(7) / 3
        data = krr.ingest(self.x, self.y, test=(self.new, y_new), center=False)
        np.testing.assert_array_equal(np.stack(data["y"])[80:, 0], y_new)
        k = self.x @ self.x.T
        spectrum = krr.eigen(krr.gram(precomputed=k))
        np.testing.assert_allclose(spectrum["eigenvalue"][:3], np.linalg.eigvalsh(k / 80)[:-4:-1])
        spectrum = krr.eigen(krr.gram(krr.ingest(self.x, self.y)))
        one = krr.curve(spectrum, samples=20, test_measure=pd.DataFrame({"id": [5], "weight": [1.0]}))
        self.assertAlmostEqual(one["eg"][0], krr.curve(spectrum, samples=20, by="point").set_index("id")["eg"][5])

    def test_refusals(self) -> None:
        for data, message in (None, "no data"), (3, "data is a int"), (self.frame[["a", "a"]], 'two columns called "a"'):
            with self.assertRaisesRegex(krr.UsageError, message):
                krr.run(data)


class Answers(Case):
    def test_classes_come_back_as_they_were(self) -> None:
        codes = np.digitize(self.x[:, 0], [-0.5, 0.5])
        words = np.array(["no", "yes, some", "=all"])[codes]
        for y in (
            codes,
            codes * 10,
            codes > 0,
            (codes > 0) * 1.0,
            words,
            codes.astype(str),
            pd.Categorical(codes),
            pl.Series(words),
        ):
            with self.subTest(repr(y)[:60]):
                predicted = krr.predict(krr.fit(self.x, y, ridge=1e-6), self.x)
                self.assertEqual(predicted["prediction"].tolist(), np.asarray(y).tolist())
                self.assertIn("margin", predicted)

    def test_whole_numbers_in_doubt(self) -> None:
        for y, taken in ((self.y * 1000).astype(int), "targets"), (np.arange(80) % 4 * 1.0, "classes"):
            with self.assertWarnsRegex(krr.KrrWarning, f"taken as {taken}; say task="):
                self.assertEqual("label" in krr.ingest(self.x, y), taken == "classes")
        self.assertNotIn("label", krr.ingest(self.x, (self.y * 1000).round()))
        self.assertNotIn("label", krr.ingest(self.x, np.arange(80) % 4, task="regression"))
        with self.assertRaisesRegex(krr.Error, "task="):
            krr.run(self.x, np.arange(80) % 4, metric="rmse")

    def test_y_in_another_order(self) -> None:
        with self.assertRaisesRegex(krr.UsageError, "another order"):
            krr.fit(self.frame[["a", "b"]], self.frame["price"].sort_values())

    def test_y_is_matched_by_position(self) -> None:
        x = pd.DataFrame(self.x, columns=["x", "y", "values"])
        self.predicts(fit_rbf(x, self.y), pd.DataFrame(self.new, columns=x.columns))

    def test_y_among_the_features(self) -> None:
        with self.assertWarnsRegex(krr.KrrWarning, 'left out column "price"'):
            model = fit_rbf(self.frame, self.frame["price"])
        self.predicts(model, pd.DataFrame(self.new, columns=["a", "b", "c"]))

    def test_y_of_another_length(self) -> None:
        with self.assertRaisesRegex(krr.Error, r"\by\b.*79"):
            krr.fit(self.x, self.y[1:])
