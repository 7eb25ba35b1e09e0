package solve

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
	"github.com/krr-toolkit/krr/solve/internal/replica"
)

// forecaster gives both errors of one valid spectrum: eg, and eg_fresh where it is defined.
type forecaster struct {
	spectrum schemas.Spectrum
	noise    float64
	theory   theory
	fresh    *fresh.Model
	whyNot   error // the reason why fresh is nil
}

func newForecaster(spectrum schemas.Spectrum, noise float64) (*forecaster, error) {
	theory, err := theoryOf(spectrum)
	if err != nil {
		return nil, err
	}
	f := &forecaster{spectrum: spectrum, noise: noise, theory: theory}
	f.fresh, f.whyNot = fresh.New(spectrum)
	return f, nil
}

// cases returns each size at each ridge, ridge by ridge; or, with no ridges, each size at its best.
func (f *forecaster) cases(ctx context.Context, sizes []int, ridges []float64) ([]fresh.Case, error) {
	if len(ridges) == 0 {
		return f.bestCases(ctx, sizes)
	}
	cases := make([]fresh.Case, 0, len(sizes)*len(ridges))
	for _, ridge := range ridges {
		for _, size := range sizes {
			cases = append(cases, fresh.Case{Samples: float64(size), Ridge: ridge, Noise: f.noise})
		}
	}
	return cases, nil
}

// onPool returns Proposition 1 for each case.
func (f *forecaster) onPool(ctx context.Context, cases []fresh.Case) ([]replica.Prediction, error) {
	settings := make([]replica.Setting, len(cases))
	for i, c := range cases {
		settings[i] = settingOf(f.spectrum, c)
	}
	return f.theory.Curve(ctx, settings)
}

// unseen returns eg_fresh for each case, or NaN.
func (f *forecaster) unseen(ctx context.Context, cases []fresh.Case) ([]fresh.Estimate, error) {
	if f.fresh == nil {
		return slices.Repeat([]fresh.Estimate{{Error: math.NaN(), Low: math.NaN(), High: math.NaN()}}, len(cases)), nil
	}
	return f.fresh.Forecast(ctx, cases)
}

// errors returns eg_fresh for cases within the pool, or eg where there is no eg_fresh.
func (f *forecaster) errors(ctx context.Context, cases []fresh.Case) ([]float64, error) {
	if f.fresh != nil {
		return f.fresh.Errors(ctx, cases)
	}
	predictions, err := f.onPool(ctx, cases)
	values := make([]float64, len(predictions))
	for i, p := range predictions {
		values[i] = p.Error()
	}
	return values, err
}

// rows returns the curve at the cases.
func (f *forecaster) rows(ctx context.Context, cases []fresh.Case) ([]schemas.CurveRow, error) {
	predictions, err := f.onPool(ctx, cases)
	if err != nil {
		return nil, err
	}
	unseen, err := f.unseen(ctx, cases)
	if err != nil {
		return nil, err
	}
	rows := make([]schemas.CurveRow, len(cases))
	for i, p := range predictions {
		rows[i] = schemas.CurveRow{Samples: int(p.Samples), Ridge: p.Ridge, Noise: f.noise,
			Eg: p.Error(), Bias: p.Bias, Variance: p.Variance, EgMatched: p.Matched,
			Kappa: p.Kappa, Gamma: p.Gamma, GammaPrime: p.GammaPrime,
			EgFresh: unseen[i].Error, EgFreshLow: unseen[i].Low, EgFreshHigh: unseen[i].High,
			Extrapolated: !f.spectrum.Exact && int(p.Samples) > f.spectrum.Len()}
	}
	return rows, nil
}
