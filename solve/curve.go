package solve

import (
	"cmp"
	"context"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/replica"
)

// CurveOptions are the options of [Curve].
type CurveOptions struct {
	// Samples lists the training-set sizes. The default is 20 sizes, as far as the theory can be trusted.
	Samples []int
	// Ridges lists the λ of K + λI. The default is a thousandth of the kernel's mean diagonal.
	Ridges []float64
	// Noise is the variance of the noise added to each output of a training label.
	Noise float64
}

// Curve predicts the error of kernel ridge regression at each size and ridge.
func Curve(ctx context.Context, spectrum schemas.Spectrum, options CurveOptions) (schemas.Curve, error) {
	settings, step, err := curveSettings(ctx, spectrum, options)
	if err != nil {
		return schemas.Curve{}, err
	}
	theory, err := theoryOf(spectrum)
	if err != nil {
		return schemas.Curve{}, err
	}
	predictions, err := theory.Curve(ctx, settings)
	if err != nil {
		return schemas.Curve{}, err
	}
	rows := make([]schemas.CurveRow, len(predictions))
	for i, p := range predictions {
		rows[i] = schemas.CurveRow{Samples: int(p.Samples), Ridge: p.Ridge, Noise: options.Noise,
			Eg: p.Error(), Bias: p.Bias, Variance: p.Variance, EgMatched: p.Matched,
			Kappa: p.Kappa, Gamma: p.Gamma, GammaPrime: p.GammaPrime}
	}
	return schemas.Curve{Rows: rows, History: spectrum.History.Then(step)}, nil
}

// curveSettings validates a curve's input, and returns its sizes and ridges with the step that records them.
func curveSettings(_ context.Context, spectrum schemas.Spectrum, o CurveOptions) ([]replica.Setting, schemas.Step, error) {
	step := schemas.Step{Command: "curve"}
	if err := cmp.Or(spectrum.Validate(), checkSamples(o.Samples...),
		checkNonNegative("ridge", o.Ridges...), checkNonNegative("noise", o.Noise)); err != nil {
		return nil, step, err
	}
	if len(o.Samples) == 0 {
		o.Samples = defaultSizes(trustedSize(spectrum))
	}
	if len(o.Ridges) == 0 {
		o.Ridges = []float64{defaultRidge(modesOf(spectrum).Trace())}
	}
	var settings []replica.Setting
	for _, ridge := range o.Ridges {
		for _, size := range o.Samples {
			settings = append(settings, replica.Setting{Samples: float64(size), Ridge: ridge, Noise: o.Noise * float64(outputsOf(spectrum))})
		}
	}
	step.Set("samples", o.Samples)
	step.Set("ridge", o.Ridges)
	step.Set("noise", o.Noise)
	step.Sayf("%s, %s", span("size", o.Samples), span("ridge", o.Ridges))
	return settings, step, nil
}

// trustedSize returns the size up to which eg matches real fits: a tenth of the
// points in effect trained on. An exact model has no such limit, and is followed well past its rank.
func trustedSize(s schemas.Spectrum) int {
	switch {
	case s.Exact:
		return int(min(max(10*modesOf(s).Rank(), 100), 10_000))
	case s.Points == nil:
		return s.Len() / 10
	}
	return int(s.Points.TrainMeasure().ParticipationRatio()+0.5) / 10
}
