package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
	"github.com/krr-toolkit/krr/solve/internal/measure"
)

var (
	errNoTargets  = errors.New("the data has no targets, so there is no error to find; name them with `Target` or `Label` when ingesting")
	errTooLarge   = errors.New("the squared targets or the kernel's trace overflow double precision; rescale them")
	errOverflow   = holdout.ErrOverflow
	errZeroKernel = errors.New("the kernel is zero on every training row, so no fit learns anything; check the features and the kernel")
)

func checkSamples(sizes ...int) error {
	for _, size := range sizes {
		if size < 1 {
			return fmt.Errorf("`Samples` holds %d; a training set has at least one sample", size)
		}
	}
	return nil
}

// checkNonNegative refuses an option's values unless they are finite and at least zero.
func checkNonNegative[T int | float64](option string, values ...T) error {
	for _, v := range values {
		if !(v >= 0 && float64(v) <= math.MaxFloat64) {
			return fmt.Errorf("`%s` is %v; it must be a finite number, zero or more", option, v)
		}
	}
	return nil
}

// checkTrials accepts nil, which leaves the number to the stage.
func checkTrials(trials *int, least int) error {
	if trials != nil && *trials < least {
		return fmt.Errorf("`Trials` is %d; it must be %d or more", *trials, least)
	}
	return nil
}

// checkTargets refuses points that have nothing to learn.
func checkTargets(points schemas.Points) error {
	if points.Y.Empty() {
		return errNoTargets
	}
	trained := points.TrainMeasure().Support()
	if !slices.ContainsFunc(trained, func(i int) bool { return !slices.Equal(points.Y.Row(i), points.Y.Row(trained[0])) }) {
		return errors.New("the target never varies over the training rows, so there is nothing to learn; check its column, or add rows with other answers")
	}
	return nil
}

// checkBudget checks the options that [Optimize] and [Select] share.
func checkBudget(samples int, ridge *float64) error {
	if ridge == nil {
		return checkSamples(samples)
	}
	return cmp.Or(checkSamples(samples), checkNonNegative("Ridge", *ridge))
}

// checkChoosable refuses a gram table in which no choice of training rows means anything.
func checkChoosable(ctx context.Context, gram schemas.Gram) error {
	if math.IsInf(measure.Power(gram.Points, 0)+gram.MeanDiagonal(), 0) {
		return errTooLarge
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
		return errZeroKernel
	}
	return nil
}
