package solve

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// RunOptions are the options of [Run].
type RunOptions struct {
	CurveOptions
	// Metric is accuracy, balanced-accuracy or auc for classes, and rmse, mae or r2 for targets. The default is the first of each.
	Metric string
	// Trials is the number of training sets of each size. The default is from 64 at small sizes, where they are cheap and vary most, to 1.
	// With 0 there are no real fits, and the result is that of [Curve].
	Trials *int
	// ValuesOnly leaves out the eigenvectors, and with them eg_fresh and the real fits.
	ValuesOnly bool
	// Pilot is the most training rows that the theory takes: by default [DefaultPilot], or [AllRows].
	Pilot int
}

// fits reports whether the options ask for real fits.
func (o RunOptions) fits() bool { return !o.ValuesOnly && (o.Trials == nil || *o.Trials > 0) }

func (o RunOptions) holdout() holdoutOptions {
	return holdoutOptions{Metric: o.Metric, Trials: o.Trials, Seed: o.Seed}
}

// Validate returns the first thing wrong with the options.
func (o RunOptions) Validate() error {
	switch {
	case o.Trials != nil && *o.Trials > 0 && o.ValuesOnly:
		return errors.New("`ValuesOnly` runs no real fits; leave out either it or `Trials`")
	case o.Metric != "" && !o.fits():
		return errors.New("`Metric` is measured by real fits, and `ValuesOnly` or `Trials` 0 runs none; leave one out")
	}
	return cmp.Or(o.holdout().validate(0), checkNonNegative("Pilot", o.Pilot), o.CurveOptions.Validate())
}

// Run is [Problem.Run] on a dataset.
func Run(ctx context.Context, data schemas.Dataset, kernel kernels.Options, options RunOptions) (schemas.CheckedCurve, error) {
	return FromData(data, kernel).Run(ctx, options)
}

// Run returns the learning curve: the score and the squared error on new data, from real fits as far as there
// are rows and extrapolated from there, and beside them the theory of [Curve]. It refuses a job too large before it starts.
func (p Problem) Run(ctx context.Context, o RunOptions) (schemas.CheckedCurve, error) {
	ctx = job.OrBackground(ctx)
	o.BestRidge = wantsBestRidge(p.kernel, o.Ridges, o.BestRidge)
	s, err := p.runnable(ctx, o)
	if err != nil {
		return schemas.CheckedCurve{}, err
	}
	curve, err := s.run(ctx, s.withSizes(o), nil)
	if p.kernel.Searches() {
		s.name(curve.Rows)
	}
	return curve, err
}

// withSizes gives real fits their default sizes.
func (s *study) withSizes(o RunOptions) RunOptions {
	if len(o.Samples) == 0 && o.fits() {
		o.Samples = s.defaultSizes()
	}
	return o
}

// run returns the curve, and enters its real fits in a comparison, unless the entry is nil.
func (s *study) run(ctx context.Context, o RunOptions, e *entry) (curve schemas.CheckedCurve, err error) {
	if err := s.admit(ctx, s.runNeed(ctx, o)); err != nil {
		return curve, err
	}
	if !o.fits() {
		f, err := s.forecaster(ctx, o, pilotOnly)
		if err != nil {
			return curve, err
		}
		theory, err := f.curve(ctx, o.CurveOptions)
		if err == nil {
			s.record(&theory.History[len(theory.History)-1], o.Pilot, false)
		}
		return schemas.Unchecked(theory), err
	}
	f, err := s.forecaster(ctx, o, allFits)
	if err != nil {
		return curve, err
	}
	r, err := f.fits()
	if err != nil {
		return curve, err
	}
	if e != nil {
		e.follow(&r)
	}
	return s.checkedCurve(ctx, f, r, o)
}

// runnable refuses, before the work, what would be refused after it.
func (p Problem) runnable(ctx context.Context, o RunOptions) (*study, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	s, err := p.study(ctx, o.Pilot, o.Seed)
	if err != nil {
		return nil, err
	}
	s.search.Metric, s.search.Ridges, s.search.BestRidge, s.search.Noise = o.Metric, o.Ridges, o.BestRidge, o.Noise
	switch {
	case o.ValuesOnly && s.pilot.Shifted():
		return nil, errValuesOnly(shiftedTest)
	case o.fits():
		return s, o.holdout().check(s.data.Points)
	}
	return s, nil
}

// defaultSizes reaches the rows that the user has. Among large fits it takes the anchors, which are fitted anyway.
func (s *study) defaultSizes() []int {
	fitted := len(s.split.Fits.Train)
	var top []int
	if s.split.Large {
		top = forecast.FewAnchors(fitted)
		top, fitted = top[:len(top)-1], top[len(top)-1]
	}
	if rows, last := s.sourceRows(), len(s.split.Fits.Train); rows > last && s.data.TrainMeasure().Uniform() {
		for size := 2 * last; size < min(rows, forecast.Reach*last); size *= 2 {
			top = append(top, size)
		}
		top = append(top, min(rows, forecast.Reach*last))
	}
	return append(spreadSizes(fitted, defaultSizeCount-len(top)), ascending(top)...)
}

// runNeed returns the peak of the theory and of the real fits.
func (s *study) runNeed(ctx context.Context, o RunOptions) Need {
	n, trained, outputs := s.pilot.Len(), len(s.split.Pilot.Train), s.pilot.Y.Cols
	need, curve := reduceNeed(s.pilot), curveNeed(trained, n, outputs, o.CurveOptions)
	if o.ValuesOnly {
		need, curve = EigenNeed(s.pilot, EigenOptions{ValuesOnly: true, Overwrite: true}), curveNeed(trained, 0, outputs, o.CurveOptions)
	}
	need.Task, need.Remedy = "the learning curve of "+phrase.Count(s.data.Len(), "row"), "try a smaller `Pilot`"
	if curve.Bytes > 2*need.Bytes {
		need.Remedy = curve.Remedy
	}
	need.Bytes, need.Flops = max(need.Bytes, curve.Bytes), need.Flops+curve.Flops
	if o.fits() {
		fitting := s.fitsNeed(ctx, o.holdout(), ascending(o.Samples), max(1, len(o.Ridges)))
		if s.pilot.Shifted() { // the eigenvectors are still held
			fitting.Bytes += curve.Bytes
		}
		need.Bytes, need.Flops = max(need.Bytes, fitting.Bytes), need.Flops+fitting.Flops
	}
	return need
}

// checkedCurve sets the theory beside the forecast of real fits.
func (s *study) checkedCurve(ctx context.Context, f *forecaster, r realFits, o RunOptions) (curve schemas.CheckedCurve, err error) {
	o.CurveOptions = f.withDefaults(o.CurveOptions)
	sizes := append(s.answerSizes(r, o.Samples), o.Samples...)
	ridges, err := f.schedule(ctx, searched(sizes, f.spectrum.Len()), o.Ridges)
	if err != nil {
		return curve, err
	}
	measured := map[schemas.Setting]holdout.Outcome{}
	curves, err := r.source(r.anchors, func(at schemas.Setting, o holdout.Outcome) { measured[at] = holdout.Outcome{Errors: o.Errors} }).
		Curves(ctx, ridges.curves, sizes, ridges.at)
	fresh := curves
	if err == nil && !f.measured {
		fresh, err = f.freshCurves(ctx, ridges, o.Samples)
	}
	if err != nil {
		return curve, err
	}
	theory, err := f.rows(ctx, ridges, o.Samples, fresh)
	baseline := r.baseline()
	for i, row := range theory {
		at := ridges.at(i/len(o.Samples), row.Samples)
		checked := schemas.CheckedRow{CurveRow: row, Forecast: r.forecast(curves[i/len(o.Samples)].At(row.Samples), baseline),
			Measured: math.NaN(), MeasuredSE: math.NaN()}
		if checked.Extrapolated = row.Samples > r.Rows(); measured[at].Errors != nil {
			checked.Measured, _, checked.MeasuredSE = measured[at].Spread()
			if f.formula != nil {
				formula := row.EgFresh / optimismOf(s.history, f.spectrum.Len()).of(metric.Squared)
				checked.Agrees = new(fits.Summary{Error: checked.Measured, SE: checked.MeasuredSE}.Agrees(formula) ||
					math.Abs(formula-checked.Measured) <= 1e-12*floats.Sum(f.spectrum.Power))
			}
		}
		curve.Rows = append(curve.Rows, checked)
	}
	step := schemas.Step{Command: "run", Answer: s.answer(r, curves, ridges, sizes)}
	s.record(&step, o.Pilot, true)
	r.record(&step, o.holdout(), slices.Max(o.Samples))
	recordAgreement(&step, curve.Rows)
	curve.History = f.spectrum.History.Then(f.curveStep(o.CurveOptions, r.Rows())).Then(step)
	return curve, err
}

// bestRidge returns the ridge of lowest held-out error at the size of the pilot, for a fit to all the rows.
func (p Problem) bestRidge(ctx context.Context, seed uint64) (float64, error) {
	const pilot = 4000
	o := RunOptions{CurveOptions: CurveOptions{BestRidge: true, Seed: seed}, Pilot: pilot}
	s, err := p.runnable(ctx, o)
	if err != nil {
		return 0, err
	}
	o.Samples = []int{len(s.split.Pilot.Train)}
	if err := s.admit(ctx, s.runNeed(ctx, o)); err != nil {
		return 0, err
	}
	f, err := s.forecaster(ctx, o, pilotOnly)
	if err != nil {
		return 0, err
	}
	ridges, err := f.schedule(ctx, o.Samples, nil)
	if err != nil {
		return 0, err
	}
	return ridges.at(0, o.Samples[0]).Ridge, nil
}
