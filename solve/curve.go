package solve

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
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
	if err := cmp.Or(spectrum.Validate(), options.Validate()); err != nil {
		return schemas.Curve{}, err
	}
	f, cases, err := curveCases(ctx, spectrum, &options)
	if err != nil {
		return schemas.Curve{}, err
	}
	rows, err := f.rows(ctx, cases)
	if err != nil {
		return schemas.Curve{}, err
	}
	return schemas.Curve{Rows: rows, History: spectrum.History.Then(f.curveStep(options))}, nil
}

// curveCases fills in the options' defaults, and returns the curve's cases with their forecaster.
func curveCases(ctx context.Context, spectrum schemas.Spectrum, options *CurveOptions) (*forecaster, []fresh.Case, error) {
	f, err := newForecaster(spectrum, options.Noise)
	if err != nil {
		return nil, nil, err
	}
	if err := job.Admit(ctx, curveNeed(spectrum.Len(), spectrum.Vector.Cols, outputsOf(spectrum), *options)); err != nil {
		return nil, nil, err
	}
	options.Samples, options.Ridges = distinct(options.Samples), distinct(options.Ridges)
	if len(options.Samples) == 0 && f.fresh != nil {
		options.Samples = defaultSizes(f.fresh.Rows())
	} else if len(options.Samples) == 0 {
		options.Samples = defaultSizes(trustedSize(spectrum))
	}
	if len(options.Ridges) == 0 && !options.BestRidge {
		options.Ridges = []float64{defaultRidge(cmp.Or(spectrum.MeanDiagonal, modesOf(spectrum).Trace()))}
	}
	cases, err := f.cases(ctx, options.Samples, options.Ridges)
	return f, cases, err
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
		need.Bytes += job.Doubles(modes, points) + fresh.Bytes(points, outputs, len(o.Ridges))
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

// curveStep records resolved options, and says where the curve is not to be trusted.
func (f *forecaster) curveStep(o CurveOptions) schemas.Step {
	step := schemas.Step{Command: "curve"}
	step.Set("samples", o.Samples)
	step.Sayf("%s, %s", span("size", o.Samples), f.recordRidges(&step, o.Ridges))
	largest := slices.Max(o.Samples)
	if f.fresh != nil {
		if reach := fresh.Reach * f.fresh.Rows(); largest > reach {
			step.Warnf("forecasts are validated up to %d times the training rows, so past %s they are guesses", fresh.Reach, phrase.Count(reach, "sample"))
		}
		return step
	}
	step.Sayf("no eg_fresh, as %v", f.whyNot)
	if trusted := trustedSize(f.spectrum); !f.spectrum.Exact && largest > trusted {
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
	if f.fresh == nil {
		return "the ridge of lowest eg"
	}
	return "the ridge of lowest eg_fresh"
}
