package chart

import (
	"math"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
)

var inf = math.Inf(1)

// tableOf makes a table from names, each followed by its numbers, texts or matrix.
func tableOf(pairs ...any) schemas.Table {
	var t schemas.Table
	for pair := range slices.Chunk(pairs, 2) {
		switch name := pair[0].(string); values := pair[1].(type) {
		case []float64:
			t.Columns = append(t.Columns, schemas.Floats(name, values))
		case []string:
			t.Columns = append(t.Columns, schemas.Texts(name, values))
		case [][]float64:
			t.Columns = append(t.Columns, schemas.Lists(name, schemas.MatrixOf(values)))
		}
	}
	return t
}

func v(values ...float64) []float64   { return values }
func texts(values ...string) []string { return values }

func fill[T any](n int, f func(i float64) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(float64(i))
	}
	return values
}

// scored returns a curve of real fits, with its last size extrapolated.
func scored(metric string, scores []float64, more ...any) schemas.Table {
	return tableOf(append([]any{"samples", v(10, 100, 1000, 10000), "metric", texts(metric, metric, metric, metric), "score", scores,
		"score_low", fill(4, func(i float64) float64 { return scores[int(i)] - 0.01 }), "score_high", scores,
		"baseline", v(0.3, 0.3, 0.3, 0.3), "extrapolated", v(0, 0, 0, 1), "eg", v(1, 0.1, 1e-5, 1e-9)}, more...)...)
}

// dozen returns three kernels at four bandwidths and two sizes. Later rows have the higher scores, and the ridge varies as the best does.
func dozen() schemas.Table {
	return tableOf("samples", fill(24, func(i float64) float64 { return 10 + 90*math.Mod(i, 2) }),
		"metric", fill(24, func(float64) string { return "auc" }), "score", fill(24, func(i float64) float64 { return 0.5 + i/100 }),
		"baseline", fill(24, func(float64) float64 { return 0.5 }), "ridge", fill(24, func(i float64) float64 { return math.Mod(i, 3) }),
		"kernel", fill(24, func(i float64) string { return texts("rbf", "laplace", "matern32")[int(i)/8] }),
		"bandwidth", fill(24, func(i float64) float64 { return float64(1 + int(i)/2%4) }), "eg", fill(24, math.Exp))
}

// gallery returns tables for every kind of picture.
func gallery() map[string][]schemas.Table {
	count := func(i float64) float64 { return i }
	sizes := v(10, 100, 1000, 10000)
	images := tableOf("x", fill(40, func(i float64) []float64 {
		return fill(64, func(j float64) float64 { return math.Sin(i + j) })
	}))
	measure := tableOf("id", fill(40, count), "weight", fill(40, func(i float64) float64 { return math.Exp(-i / 4) }))
	byPoint := tableOf("samples", v(5, 5, 5), "id", v(2, 0, 1), "share", v(0.3, 0.3, 0.4), "eg", v(1, 3, 2), "prediction", v(0.5, -0.5, 0))
	return map[string][]schemas.Table{
		"curve": {tableOf("samples", sizes, "eg", v(0.7, 0.2, 1e-6, null), "eg_fresh", v(0.8, 0.3, 0.1, 0.04),
			"eg_fresh_low", v(0.7, 0.25, 0.09, 0.02), "eg_fresh_high", v(0.9, 0.35, 0.11, 0.07), "extrapolated", v(0, 0, 0, 1),
			"measured", v(0.75, 0.31, null, null), "measured_se", v(0.05, 0.02, null, null)),
			tableOf("error", v(0.05, 0.001), "samples", v(6000, null), "samples_low", v(3000, null), "samples_high", v(20000, null), "reachable", v(1, 0))},
		"score": {scored("accuracy", v(0.5, 0.9, 0.99, 1)),
			tableOf("metric", texts("accuracy", "accuracy"), "score", v(0.9, 0.9999), "samples", v(100, null), "reachable", v(1, 0))},
		"dozen":       {dozen()},
		"no forecast": {scored("rmse", v(null, null, null, null))},
		"by share": {tableOf("samples", v(5, 5, 9, 9), "site", texts("a", "b", "a", "b"), "error_share", v(0.5, 0.5, 0.2, 0.8),
			"metric", texts("mae", "mae", "mae", "mae"), "share", v(0.6, 0.4, 0.6, 0.4), "eg", v(1, 3, 2, 1))},
		"awkward": {tableOf("samples", v(1, 2, 3, 4, 5, 1, 2), "eg", v(1, inf, 0.5, 0, null, 1e-300, -1),
			"tag", texts("<b>=1+1", "<b>=1+1", "<b>=1+1", "<b>=1+1", "<b>=1+1", "λ é 😀\x1b[2J\n", "λ é 😀\x1b[2J\n"))},
		"one row":  {tableOf("samples", v(30), "error", v(0.2), "error_sd", v(0.3))},
		"all zero": {tableOf("samples", v(1, 2), "eg", v(0, 0))},
		"spectrum": {tableOf("eigenvalue", v(1, 0.01, 1e-5), "power", v(0, 3, 1), "multiplicity", v(1, 30, 464))},
		"measures": {measure, tableOf("id", fill(40, count), "weight", fill(40, count))},
		"images":   {measure, images},
		"trace":    {tableOf("step", v(0, 1, 2), "eg", v(0.3, 0.25, 0.22), "participation_ratio", v(1000, 800, 500), "measured", v(0.3, null, 0.24))},
		"overlap": {tableOf("mode", v(0, 0, 1, 1), "other_mode", v(0, 1, 0, 1), "overlap", v(1, 0.2, 0.2, 0.6),
			"overlap_prime", v(0.1, 0.2, 0.2, -0.2), "overlap_prime_eigenvalue", v(0.2, 0.2, -0.3, -0.3))},
		"by point": {byPoint},
		"by mode":  {tableOf("samples", v(5, 5, 5), "mode", v(0, 1, null), "eg", v(0.1, 0.3, 0.2))},
		"by group": {tableOf("samples", v(5, 5, 5), "share", v(0.3, 0.3, 0.4), "eg", v(1, 3, 2), "species", texts("Adelie", "Gentoo", "Chinstrap"))},
		"line":     {tableOf("x", [][]float64{{-1}, {0}, {1}}, "y", [][]float64{{-1}, {0}, {1}}), byPoint},
		"plane":    {tableOf("x", [][]float64{{-1, 0}, {0, 2}, {1, 1}}, "label", texts("a", "b", "a"))},
		"gram":     {tableOf("k", [][]float64{{1, 0.2, 0.6}, {0.2, 1, 0.1}, {0.6, 0.1, 1}}, "label", texts("a", "b", "a"))},
		"crossover": {
			tableOf("samples", v(10, 10, 10, 90, 90, 90), "ridge", v(0, 0.1, 1, 0, 0.1, 1), "ridge_scaled", v(0, 1, 10, 0, 3, 30),
				"error", v(0.1, 0.2, 0.5, 0.01, 0.04, 0.1), "error_scaled", v(1, 2, 5, 0.9, 3.6, 9),
				"predicted", v(0.05, 0.2, 0.5, 0.002, 0.04, 0.1), "sigma_f", v(1, 0.5, 0.1, 1, 0.3, 0.02)),
			tableOf("samples", v(100, 10000), "ridge_star", v(2e-3, 2e-4), "ridge_star_low", v(1e-3, 1e-4), "ridge_star_high", v(3e-3, 3e-4),
				"ridge_exponent", v(-0.5, -0.5), "ridge_exponent_se", v(0.03, 0.03), "error_ridgeless", v(0.1, 0.001), "error_exponent", v(-1, -1))},
	}
}
