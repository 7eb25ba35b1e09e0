package scaling

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
)

// Geometry returns the d and χ that the exponents imply for a target that diverges as |x|^−ξ:
//
//	λ* ∝ P^(−1/(d+χ)),   ridgeless error ∝ P^(−(1+χ−2ξ)/(d+χ))
//
// When the measurements do not settle them, both are NaN and the error says why.
func (l Laws) Geometry(xi float64) (dimension, chi Estimate, err error) {
	a, b := l.Ridge, l.Error
	// se is the standard error of a function of the exponents, from its two slopes.
	se := func(byRidge, byError float64) float64 {
		return math.Sqrt(byRidge*byRidge*a.SE*a.SE + byError*byError*b.SE*b.SE + 2*byRidge*byError*l.covariance)
	}
	chi = Estimate{b.Value/a.Value - 1 + 2*xi, se(-b.Value/(a.Value*a.Value), 1/a.Value)}
	dimension = Estimate{-1/a.Value - chi.Value, se((1+b.Value)/(a.Value*a.Value), -1/a.Value)}
	switch {
	case !l.spansEnough():
		err = errors.New("they need λ* at three or more sizes that span a factor of 4")
	case math.IsNaN(a.SE + b.SE):
		err = errors.New("the exponents have no standard errors; use more `Trials`")
	case !(-a.Value > 4*a.SE):
		err = fmt.Errorf("λ* does not clearly fall with the samples: its exponent, %.2f ± %.2f, is not four standard errors below 0, "+
			"as is usual in high dimension or with few rows near the boundary", a.Value, a.SE)
	case !(-b.Value > 4*b.SE):
		err = fmt.Errorf("the ridgeless error does not clearly fall with the samples (exponent %.2f ± %.2f)", b.Value, b.SE)
	case dimension.Value+2*dimension.SE < 0.75 || chi.Value+2*chi.SE < -0.25:
		err = fmt.Errorf("the exponents %.2f and %.2f fit no boundary model, which has d ≥ 1 and χ ≥ 0", a.Value, b.Value)
	case !(dimension.SE <= 0.2*dimension.Value && chi.SE <= 0.2*(1+chi.Value)):
		err = errors.New("the exponents leave d or 1 + χ uncertain by more than 20%; use more `Trials` or a wider range of `Samples`")
	default:
		return dimension, chi, nil
	}
	unknown := Estimate{math.NaN(), math.NaN()}
	return unknown, unknown, err
}

func (l Laws) spansEnough() bool {
	var found []int
	for i, star := range l.Star {
		if usable(star.Value) {
			found = append(found, l.sizes[i])
		}
	}
	return len(found) >= 3 && found[len(found)-1] >= 4*found[0]
}

// twoNNPoints bounds the points whose neighbours are sought. It gives a standard error near 2%.
const twoNNPoints = 2000

// TwoNNBytes returns the peak memory of TwoNN, its input left out.
func TwoNNBytes(rows, features int) float64 {
	return job.Doubles(rows, 3*features+min(rows, twoNNPoints))
}

// TwoNN returns the intrinsic dimension of some rows of x, one from each group (Facco et al. 2017). In d dimensions
// log(r₂/r₁), for the distances to a point's two nearest neighbours, is exponential with rate d. This is
// the most likely rate, with the largest tenth censored. It is NaN for under 20 rows, or when most neighbours tie.
func TwoNN(ctx context.Context, x dense.Matrix, among []int) (float64, error) {
	if x = sorted(x, among); x.Rows < 20 {
		return math.NaN(), nil
	}
	n := min(x.Rows, twoNNPoints)
	rows, ratios := make([]int, n), make([]float64, n)
	for i := range rows {
		rows[i] = i * x.Rows / n
	}
	distances, err := kernels.DistancesBetween(ctx, x.Take(rows, nil), x)
	if err != nil {
		return 0, err
	}
	for i := range ratios {
		first, second := math.Inf(1), math.Inf(1)
		for _, r := range distances.Row(i) {
			if r > 0 && r < second {
				first, second = min(first, r), max(first, r)
			}
		}
		ratios[i] = math.Log(second / first)
	}
	slices.Sort(ratios)
	if !(ratios[n/2] > 1e-9) {
		return math.NaN(), nil
	}
	kept, sum := n*9/10, 0.0
	for _, ratio := range ratios {
		sum += min(ratio, ratios[kept-1])
	}
	return float64(kept) / sum, nil
}

// sorted returns the given rows in sorted order, so that the order of the input does not matter. Rows that meet by chance are one point.
func sorted(x dense.Matrix, among []int) dense.Matrix {
	rows := make([][]float64, len(among))
	for i, row := range among {
		rows[i] = x.Row(row)
	}
	slices.SortFunc(rows, slices.Compare)
	return dense.FromRows(slices.CompactFunc(rows, slices.Equal))
}
