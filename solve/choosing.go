package solve

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/fits"
	"github.com/krr-toolkit/krr/solve/measure"
)

// checkBudget checks the options that [Optimize] and [Select] share.
func checkBudget(samples int, ridge *float64) error {
	if ridge == nil {
		return checkSamples(samples)
	}
	return cmp.Or(checkSamples(samples), checkNonNegative("ridge", *ridge))
}

// ridgeFor returns the given ridge, or the default.
func ridgeFor(gram schemas.Gram, ridge *float64) float64 {
	if ridge == nil {
		return defaultRidge(gram.MeanDiagonal())
	}
	return *ridge
}

// checkChoosable refuses a gram table in which no choice of training rows means anything.
func checkChoosable(ctx context.Context, gram schemas.Gram) error {
	if math.IsInf(measure.Power(gram.Points, 0)+gram.MeanDiagonal(), 0) {
		return errors.New("the squared targets or the kernel's trace overflow double precision; rescale them")
	}
	trainable := gram.TrainMeasure().Support()
	block := gram.K.View(0, 0, len(trainable), len(trainable))
	if trainable[len(trainable)-1] >= len(trainable) {
		block = gram.K.Take(trainable, trainable)
	}
	if err := (fits.Kernel{K: block, Single: gram.Single}).CheckDefinite(ctx, block.Rows); err != nil {
		return err
	}
	if gram.MeanDiagonal() <= 0 {
		return errors.New("the kernel is zero on every training row, so no choice of them learns anything; check the features and the kernel")
	}
	return nil
}
