package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

// RunOptions are the options of [Run] and [RunGram].
type RunOptions struct {
	CurveOptions
	// ValuesOnly leaves out the eigenvectors, and with them eg_fresh and the real fits.
	ValuesOnly bool
	// Trials is the number of real fits at each size up to half the training
	// rows. Nil runs more of them at small sizes, where they are cheap and vary most.
	Trials *int
	Seed   uint64
	// Overwrite lets RunGram destroy the gram table's K when it runs no real fits, which saves a matrix of memory.
	Overwrite bool
}

// Checks reports whether the options ask for real fits.
func (o RunOptions) Checks() bool { return !o.ValuesOnly && (o.Trials == nil || *o.Trials > 0) }

// Validate returns the first thing wrong with the options.
func (o RunOptions) Validate() error {
	switch {
	case o.Trials != nil && *o.Trials < 0:
		return fmt.Errorf("`Trials` is %d; it must be zero or more", *o.Trials)
	case o.Trials != nil && *o.Trials > 0 && o.ValuesOnly:
		return errors.New("`ValuesOnly` runs no real fits; leave out either it or `Trials`")
	}
	return o.CurveOptions.Validate()
}

// Run is [kernels.Gram], [Eigen] and [Curve] in one, and then checks the curve
// with real fits. It refuses a job too large for the memory before it starts.
func Run(ctx context.Context, data schemas.Dataset, kernel kernels.Options, options RunOptions) (schemas.CheckedCurve, error) {
	if err := cmp.Or(data.Validate(), kernel.Validate()); err != nil {
		return schemas.CheckedCurve{}, err
	}
	// Evaluating the kernel again for the real fits is cheap beside Eigen, and saves a matrix.
	return run(ctx, data.Points, kernels.Need(data.X.Rows, data.X.Cols, kernel), options,
		func(bool) (schemas.Gram, error) { return kernels.Gram(ctx, data, kernel) })
}

// RunGram is [Run] from a gram table, which it holds beside the copy that it decomposes.
func RunGram(ctx context.Context, gram schemas.Gram, options RunOptions) (schemas.CheckedCurve, error) {
	if err := gram.Validate(); err != nil {
		return schemas.CheckedCurve{}, err
	}
	keep, need := options.Checks() || !options.Overwrite, Need{Bytes: job.Doubles(gram.Len(), gram.Len())}
	if keep {
		need.Bytes *= 2
	}
	return run(ctx, gram.Points, need, options, func(spare bool) (schemas.Gram, error) {
		given := gram
		if spare && keep {
			given.K = gram.K.Clone()
		}
		return given, nil
	})
}

// run takes its gram table from gramOf, at the cost gramNeed. A spare one is its own to destroy.
func run(ctx context.Context, points schemas.Points, gramNeed Need, o RunOptions,
	gramOf func(spare bool) (schemas.Gram, error)) (none schemas.CheckedCurve, err error) {
	if err := cmp.Or(o.Validate(), checkRunnable(points, o.ValuesOnly)); err != nil {
		return none, err
	}
	if err := job.Admit(ctx, runNeed(points, gramNeed, o)); err != nil {
		return none, err
	}
	gram, err := gramOf(true)
	if err != nil {
		return none, err
	}
	spectrum, err := eigen(ctx, gram, EigenOptions{ValuesOnly: o.ValuesOnly, Overwrite: true})
	if err != nil {
		return none, err
	}
	curve, err := Curve(ctx, spectrum, o.CurveOptions)
	if err != nil {
		return none, err
	}
	checked := schemas.Unchecked(curve)
	if !o.Checks() {
		return checked, nil
	}
	runtime.GC() // the spectrum's matrices make room for the kernel's
	if gram, err = gramOf(false); err != nil {
		return none, err
	}
	return checked, selfCheck(ctx, gram, &checked, o)
}

// checkRunnable refuses, before the work, what Curve would refuse after it.
func checkRunnable(points schemas.Points, valuesOnly bool) error {
	switch {
	case points.Y.Empty():
		return errNoTargets
	case valuesOnly && points.Shifted():
		return errValuesOnly(shiftedTest)
	}
	return nil
}

// runNeed returns the peak of the stages. What gramNeed counts beyond K is held throughout.
func runNeed(points schemas.Points, gramNeed Need, o RunOptions) Need {
	n, trained, outputs := points.Len(), len(points.TrainMeasure().Support()), points.Y.Cols
	need, curve := EigenNeed(points, EigenOptions{ValuesOnly: o.ValuesOnly, Overwrite: true}), curveNeed(trained, n, outputs, o.CurveOptions)
	if o.ValuesOnly {
		curve = curveNeed(trained, 0, outputs, o.CurveOptions)
	}
	need.Task = "the learning curve of " + phrase.Count(n, "row")
	need.Remedy = "try `Subsample` N for fewer rows"
	if curve.Bytes > 2*need.Bytes {
		need.Remedy = curve.Remedy
	}
	need.Bytes = max(need.Bytes, curve.Bytes)
	if o.Checks() {
		need.Bytes = max(need.Bytes, job.Doubles(n, n)+selfCheckBytes(points, o))
	}
	need.Bytes += gramNeed.Bytes - job.Doubles(n, n)
	need.Flops += gramNeed.Flops + curve.Flops
	return need
}
