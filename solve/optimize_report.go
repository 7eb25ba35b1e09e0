package solve

import (
	"math"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/measure"
)

// optimizeStep records a search. Its options give the same weights again, whoever chose the steps.
func optimizeStep(o OptimizeOptions, outcome measure.Outcome, power float64) schemas.Step {
	flag, name := "train", "training"
	if o.Test {
		flag, name = "test", "test"
	}
	first, chosen := outcome.First, outcome.Chosen
	step := schemas.Step{Command: "optimize"}
	step.Set("samples", o.Samples)
	step.Set("ridge", *o.Ridge)
	step.Set("noise", o.Noise)
	step.Set("measure", flag)
	step.Set("rate", o.Rate)
	step.Set("steps", chosen.Step)
	step.Set("trials", *o.Trials)
	step.Set("seed", o.Seed)
	if o.Maximize {
		step.Set("maximize", true)
	}
	step.Sayf("%s measure for %s, ridge %.4g", name, phrase.Count(o.Samples, "sample"), *o.Ridge)
	if o.Steps == nil {
		step.Sayf("real fits chose step %d of %d", chosen.Step, len(outcome.Trace)-1)
	} else {
		step.Sayf("step %d", chosen.Step)
	}
	step.Sayf("eg %.4g to %.4g", first.Eg, chosen.Eg)
	if *o.Trials > 0 {
		step.Sayf("measured %.4g to %.4g ± %.2g in %s", first.Measured, chosen.Measured, chosen.MeasuredSE, phrase.Count(*o.Trials, "fit"))
	}
	step.Sayf("participation ratio %.4g to %.4g", first.ParticipationRatio, chosen.ParticipationRatio)

	switch gap := math.Abs(chosen.Measured - chosen.Eg); {
	case o.Steps == nil && chosen.Step == 0:
		step.Warnf("no step did measurably better in real fits than the measure given, so that is returned unchanged")
	case o.Steps != nil && gap > 0.1*min(chosen.Eg, chosen.Measured)+1e-9*power:
		step.Warnf("the predicted error %.4g and that of real fits, %.4g ± %.2g, part by more than 10%%; %s",
			chosen.Eg, chosen.Measured, chosen.MeasuredSE, partingAdvice(o))
	}
	return step
}

func partingAdvice(o OptimizeOptions) string {
	if o.Test {
		return "trust the real fits"
	}
	return "the prediction fails when draws repeat; leave out `Steps` to let real fits stop the search, or use \"krr select\" for a set of rows"
}
