package solve

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
	"github.com/krr-toolkit/krr/solve/internal/matching"
	"github.com/krr-toolkit/krr/solve/internal/metric"
	"github.com/krr-toolkit/krr/solve/internal/search"
)

// forecaster gives the errors of one valid spectrum: eg, eg_fresh where it is defined, and those of real fits.
type forecaster struct {
	spectrum schemas.Spectrum
	noise    float64
	theory   theory
	// eg_fresh comes from the formula, or under groups, where that fails, from real fits. Otherwise whyNot gives the reason.
	formula  *fresh.Model
	measured bool
	whyNot   error
	// fits returns the real fits on the spectrum's points.
	fits func() (realFits, error)
	// fitsLead says that real fits give the answer, so that they choose the ridge wherever the formula cannot.
	fitsLead bool
}

// forecasterOf returns the forecaster of a spectrum alone.
func forecasterOf(ctx context.Context, spectrum schemas.Spectrum, o holdoutOptions, noise float64) (*forecaster, error) {
	f := &forecaster{spectrum: spectrum, noise: noise}
	f.fits = sync.OnceValues(func() (realFits, error) { return realFitsOf(ctx, spectrum, o, noise) })
	var err error
	if f.theory, err = theoryOf(spectrum); err != nil {
		return nil, err
	}
	if f.formula, f.whyNot = fresh.New(spectrum); f.formula == nil {
		return f, nil
	}
	task := fits.NewTask(*spectrum.Points)
	if mayRepeat(spectrum) {
		r, err := f.fits()
		if task = r.Task; r.Runner == nil {
			return nil, err
		}
	}
	if task.Group != nil {
		f.measureOn(task)
	}
	return f, nil
}

// extent is how much of a study a forecaster needs.
type extent int

const (
	pilotOnly    extent = iota // its real fits stay on the pilot
	pilotVectors               // and its spectrum has eigenvectors, unless the options leave them out
	allFits                    // its real fits take all the rows that they have a use for
)

// forecaster decomposes the pilot's kernel, no further than it must.
func (s *study) forecaster(ctx context.Context, o RunOptions, needed extent) (*forecaster, error) {
	gram, err := s.pilotGram(ctx)
	if err != nil {
		return nil, err
	}
	f := &forecaster{noise: o.Noise, fitsLead: o.fits()}
	f.fits = sync.OnceValues(func() (realFits, error) {
		runtime.GC() // the decomposition's matrices make room
		return s.realFits(ctx, o.holdout(), o.Noise, needed != allFits)
	})
	task, vectors := fits.NewTask(gram.Points), needed == pilotVectors && !o.ValuesOnly
	if !o.ValuesOnly && !vectors && task.Group == nil && task.Train.Uniform() {
		f.spectrum, f.formula, err = reduce(ctx, gram, o.leastRidge(gram.MeanDiagonal()))
	} else {
		f.spectrum, err = eigen(ctx, gram, EigenOptions{ValuesOnly: !vectors && !gram.Shifted(), Overwrite: true})
	}
	switch {
	case err != nil:
		return nil, err
	case o.ValuesOnly:
		f.whyNot = fresh.ErrNoVectors
	case !task.Train.Uniform():
		f.whyNot = fresh.ErrWeighted
	case task.Group != nil && needed == allFits:
		f.measureOn(fits.NewTask(s.data.Points))
	case task.Group != nil:
		f.measureOn(task)
	case f.formula == nil:
		f.formula, f.whyNot = fresh.New(f.spectrum)
	}
	f.theory, err = theoryWith(f.spectrum, f.formula)
	return f, err
}

// measureOn has eg_fresh come from real fits on a task with groups, if those are enough to hold out.
func (f *forecaster) measureOn(task fits.Task) {
	f.formula, f.whyNot = nil, checkGroups(task)
	f.measured = f.whyNot == nil
}

// mayRepeat reports whether a spectrum does not say which points are copies, and has the tiny eigenvalue that a copy would bring.
func mayRepeat(s schemas.Spectrum) bool {
	return s.Points.Group == nil && s.Eigenvalue[s.Len()-1] <= 1e-6*modesOf(s).Trace()/float64(s.Len())
}

func (f *forecaster) hasFresh() bool { return f.formula != nil || f.measured }

// scale returns the kernel's mean diagonal.
func (f *forecaster) scale() float64 {
	return cmp.Or(f.spectrum.MeanDiagonal, modesOf(f.spectrum).Trace())
}

// schedule gives the setting of each curve at a size.
type schedule struct {
	curves int
	at     func(curve, size int) schemas.Setting
}

// settings lists those of each curve in turn.
func (s schedule) settings(sizes []int) []schemas.Setting {
	settings := make([]schemas.Setting, 0, s.curves*len(sizes))
	for curve := range s.curves {
		for _, size := range sizes {
			settings = append(settings, s.at(curve, size))
		}
	}
	return settings
}

// schedule returns a curve for each ridge or, with none, the one curve that has the best ridge at each of the sizes.
// Any other size has the ridge of the next above it. One past the pool keeps that of the whole pool:
// choosing among extrapolations would pick the most hopeful, not the best.
func (f *forecaster) schedule(ctx context.Context, sizes []int, ridges []float64) (schedule, error) {
	if len(ridges) > 0 {
		return schedule{len(ridges), func(curve, size int) schemas.Setting {
			return schemas.Setting{Samples: size, Ridge: ridges[curve], Noise: f.noise}
		}}, nil
	}
	find, errors, largest := search.Ridges, f.poolErrors, math.MaxInt
	if f.formula != nil {
		errors, largest = f.formula.Errors, f.spectrum.Len()
	} else if f.measured || f.fitsLead {
		r, err := f.fits()
		if err != nil {
			return schedule{}, err
		}
		find, errors, largest = search.MeasuredRidges, r.Errors, f.spectrum.Len()
	}
	var best []schemas.Setting
	for _, size := range ascending(sizes) {
		best = append(best, schemas.Setting{Samples: min(size, largest), Noise: f.noise})
	}
	best = slices.Compact(best)
	err := find(ctx, errors, best, modesOf(f.spectrum).Trace())
	return schedule{1, func(_, size int) schemas.Setting {
		at, _ := slices.BinarySearchFunc(best, size, func(s schemas.Setting, size int) int { return s.Samples - size })
		return schemas.Setting{Samples: size, Ridge: tidy(best[min(at, len(best)-1)].Ridge), Noise: f.noise}
	}}, err
}

// searched returns the sizes, and if there are larger ones than the pool's, the anchors that need a best ridge of their own.
func searched(sizes []int, rows int) []int {
	if slices.Max(sizes) <= rows {
		return sizes
	}
	return append(slices.DeleteFunc(forecast.Anchors(rows), func(size int) bool { return 5*size > 3*rows }), sizes...)
}

// poolErrors returns eg at each setting.
func (f *forecaster) poolErrors(ctx context.Context, settings []schemas.Setting) ([]float64, error) {
	predictions, err := f.theory.Curve(ctx, settings)
	values := make([]float64, len(predictions))
	for i, p := range predictions {
		values[i] = p.Error()
	}
	return values, err
}

// freshCurves returns the curves of eg_fresh, or nil.
func (f *forecaster) freshCurves(ctx context.Context, s schedule, sizes []int) ([]forecast.Curve, error) {
	switch {
	case f.formula != nil:
		source := optimismOf(f.spectrum.History, f.spectrum.Len()).correct(forecast.OfFormula(f.formula, *f.spectrum.Points), metric.Squared)
		return matching.Source(source, *f.spectrum.Points).Curves(ctx, s.curves, sizes, s.at)
	case f.measured:
		r, err := f.fits()
		if err != nil {
			return nil, err
		}
		return r.source(r.anchors, nil).Curves(ctx, s.curves, sizes, s.at)
	}
	return nil, nil
}

// rows returns the theory at each curve's sizes, with eg_fresh from its curves, if there are any.
func (f *forecaster) rows(ctx context.Context, s schedule, sizes []int, fresh []forecast.Curve) ([]schemas.CurveRow, error) {
	settings := s.settings(sizes)
	predictions, err := f.theory.Curve(ctx, settings)
	if err != nil {
		return nil, err
	}
	rows := make([]schemas.CurveRow, len(settings))
	for i, p := range predictions {
		at, unseen := settings[i], forecast.Unknown()
		if fresh != nil {
			unseen = fresh[i/len(sizes)].At(at.Samples).Squared
		}
		rows[i] = schemas.CurveRow{Samples: at.Samples, Ridge: at.Ridge, Noise: at.Noise,
			Eg: p.Error(), Bias: p.Bias, Variance: p.Variance, EgMatched: p.Matched,
			Kappa: p.Kappa, Gamma: p.Gamma, GammaPrime: p.GammaPrime,
			EgFresh: unseen.Value, EgFreshLow: unseen.Low, EgFreshHigh: unseen.High,
			Uncovered: uncoveredOf(f.spectrum.Points), Extrapolated: !f.spectrum.Exact && at.Samples > f.spectrum.Len()}
	}
	return rows, nil
}
