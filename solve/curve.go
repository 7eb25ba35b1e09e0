package solve

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// CurveOptions are the options of [Curve].
type CurveOptions struct {
	// Samples lists the training-set sizes. The default is 20 sizes up to the
	// training rows or, where there is no eg_fresh, as far as eg can be trusted.
	Samples []int
	// Ridges lists the λ of K + λI. The default is a thousandth of the kernel's mean diagonal.
	Ridges []float64
	// BestRidge, in place of Ridges, takes at each size the ridge of lowest eg_fresh, or of lowest eg where there is none.
	BestRidge bool
	// Noise is the variance of the noise added to each output of a training label.
	Noise float64
	// Seed draws the training sets of real fits, which give eg_fresh where points come in groups.
	Seed uint64
}

// Validate returns the first thing wrong with the options.
func (o CurveOptions) Validate() error {
	if o.BestRidge && len(o.Ridges) > 0 {
		return errors.New("`Ridge` is both \"best\" and a list; give one of the two")
	}
	return cmp.Or(checkSamples(o.Samples...), checkNonNegative("Ridges", o.Ridges...), checkNonNegative("Noise", o.Noise))
}

// Curve predicts the error of kernel ridge regression at each ridge and size:
// eg on the pool that the spectrum came from, and eg_fresh on unseen data.
func Curve(ctx context.Context, spectrum schemas.Spectrum, options CurveOptions) (schemas.Curve, error) {
	ctx = job.OrBackground(ctx)
	if err := cmp.Or(spectrum.Validate(), options.Validate()); err != nil {
		return schemas.Curve{}, err
	}
	if err := job.Admit(ctx, options.need(spectrum, false)); err != nil {
		return schemas.Curve{}, err
	}
	f, err := forecasterOf(ctx, spectrum, holdoutOptions{Seed: options.Seed}, options.Noise)
	if err != nil {
		return schemas.Curve{}, err
	}
	return f.curve(ctx, options)
}

func (f *forecaster) curve(ctx context.Context, o CurveOptions) (curve schemas.Curve, err error) {
	o = f.withDefaults(o)
	ridges, err := f.schedule(ctx, searched(o.Samples, f.spectrum.Len()), o.Ridges)
	if err != nil {
		return curve, err
	}
	fresh, err := f.freshCurves(ctx, ridges, o.Samples)
	if err != nil {
		return curve, err
	}
	curve.Rows, err = f.rows(ctx, ridges, o.Samples, fresh)
	curve.History = f.spectrum.History.Then(f.curveStep(o, f.spectrum.Len()))
	return curve, err
}

func (f *forecaster) withDefaults(o CurveOptions) CurveOptions {
	o.Samples, o.Ridges = distinct(o.Samples), distinct(o.Ridges)
	if len(o.Samples) == 0 && (f.hasFresh() || f.fitsLead) {
		o.Samples = defaultSizes(f.spectrum.Len())
	} else if len(o.Samples) == 0 {
		o.Samples = defaultSizes(trustedSize(f.spectrum))
	}
	asked := kernels.Options{Kernel: searchIn(f.spectrum.History).Options["kernel"]}
	if o.BestRidge = wantsBestRidge(asked, o.Ridges, o.BestRidge); len(o.Ridges) == 0 && !o.BestRidge {
		o.Ridges = []float64{defaultRidge(f.scale())}
	}
	return o
}

// leastRidge returns the least that the curve will ask for, under a kernel of that mean diagonal.
func (o CurveOptions) leastRidge(meanDiagonal float64) float64 {
	switch {
	case o.BestRidge:
		return 0
	case len(o.Ridges) == 0:
		return defaultRidge(meanDiagonal)
	}
	return slices.Min(o.Ridges)
}

// need returns the cost of the curve of a spectrum, with that of real fits if they are asked for or its points may come in groups.
func (o CurveOptions) need(s schemas.Spectrum, fitted bool) Need {
	need := curveNeed(s.Len(), s.Vector.Cols, outputsOf(s), o)
	if needPoints(s, "") == nil && (fitted || mayRepeat(s) || fits.NewTask(*s.Points).Group != nil) {
		sizes := ascending(o.Samples)
		if len(sizes) == 0 {
			sizes = defaultSizes(s.Len())
		}
		need = plus(need, withKernelOf(s, realFitsNeed(*s.Points, holdoutOptions{}, sizes, max(1, len(o.Ridges)))))
	}
	return need
}

// plus adds another cost to a need.
func plus(need, other Need) Need {
	need.Bytes, need.Flops = need.Bytes+other.Bytes, need.Flops+other.Flops
	return need
}

// curveNeed returns the cost of a curve on so many modes, whose vectors hold so many points: none without vectors.
func curveNeed(modes, points, outputs int, o CurveOptions) Need {
	const rowDoubles = 80 // a row, on its way from the mathematics to a file
	rows := cmp.Or(len(o.Samples), defaultSizeCount) * max(len(o.Ridges), 1)
	need := Need{
		Task:   "a curve of " + phrase.Count(rows, "row"),
		Bytes:  job.Doubles(rows, rowDoubles) + job.Doubles(modes, outputs+4),
		Flops:  100 * float64(rows) * float64(modes),
		Remedy: "ask for fewer sizes or ridges",
	}
	if points > 0 {
		need.Bytes += job.Doubles(modes, points) + fresh.Bytes(points, outputs)
		need.Flops += fresh.Flops(modes, points, outputs, rows)
	}
	return need
}

// trustedSize returns the size up to which eg matches real fits: a tenth of the
// points in effect trained on. An exact model has no such limit, and is followed well past its rank.
func trustedSize(s schemas.Spectrum) int {
	switch {
	case s.Exact:
		return int(min(max(10*modesOf(s).Rank(), 100), 10_000))
	case s.Points == nil:
		return max(s.Len()/10, 1)
	}
	return max(int(s.Points.TrainMeasure().ParticipationRatio()+0.5)/10, 1)
}

// curveStep records resolved options, and says where the curve is not to be trusted. Forecasts start from so many rows.
func (f *forecaster) curveStep(o CurveOptions, rows int) schemas.Step {
	step := schemas.Step{Command: "curve"}
	step.Set("samples", o.Samples)
	step.Sayf("%s, %s", span("size", o.Samples), f.recordRidges(&step, o.Ridges))
	if Unknowable(uncoveredOf(f.spectrum.Points)) {
		step.Sayf("no forecast, as many test rows are uncovered")
		return step
	}
	largest := slices.Max(o.Samples)
	if f.measured {
		step.Set("seed", o.Seed)
		step.Sayf("eg_fresh from real fits that hold groups out")
	}
	if f.hasFresh() {
		if reach := forecast.Reach * rows; largest > reach {
			step.Warnf("forecasts are validated up to %d times the training rows, so past %s they are guesses", forecast.Reach, phrase.Count(reach, "sample"))
		}
		return step
	}
	step.Sayf("no eg_fresh, as %v", f.whyNot)
	if trusted := trustedSize(f.spectrum); !f.spectrum.Exact && !f.fitsLead && largest > trusted {
		harm := "runs below the error on new data"
		if o.BestRidge {
			harm += ", and favours too small a ridge"
		}
		step.Warnf("past %s eg counts many training points as test points: if the rows are a sample, it %s", phrase.Count(trusted, "sample"), harm)
	}
	return step
}

// recordRidges records the noise and the ridges, of which none means the best, and describes them.
func (f *forecaster) recordRidges(step *schemas.Step, ridges []float64) string {
	step.Set("noise", f.noise)
	if len(ridges) > 0 {
		step.Set("ridge", ridges)
		return span("ridge", ridges)
	}
	step.Set("ridge", "best")
	switch {
	case f.hasFresh():
		return "the ridge of lowest eg_fresh"
	case f.fitsLead:
		return "the ridge of lowest error in real fits"
	}
	return "the ridge of lowest eg"
}
