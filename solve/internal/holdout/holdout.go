// Package holdout measures a learning curve by real fits. At any size up to the rows in hand it gives
// a prediction at every point, from a fit that saw neither the point nor its group.
//
// A trial shuffles whole groups and trains on the first P rows. Let K + λI = LLᵀ in that order, U = L⁻ᵀ and z = Uᵀy.
// The first P columns of U give the fit of size P:
//
//	G = (K + λI)⁻¹ = UUᵀ,   α = Uz
//
// A point outside it has the prediction kᵀα. A group g inside it, left out, has the residuals (G_gg)⁻¹α_g.
// Those are running sums over the columns, so 2M³/3 flops serve every size.
package holdout

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// Fits is a task with its kernel, and how to draw its training sets.
type Fits struct {
	fits.Task
	K kernels.Operator
	// Single says that K was made in single precision.
	Single bool
	Seed   uint64
	// Trials is the number of training sets of each size. With 0 there are more at small sizes, where they are cheap and vary most.
	Trials int
}

// Rows returns M, the number of points that can be trained on.
func (h Fits) Rows() int { return len(h.Train.Support()) }

// trialsAt depends on no other size, so that a size has the same result in any list.
func (h Fits) trialsAt(size, rows int) int {
	switch {
	case size == rows && h.Noise == 0: // every shuffle gives the same fit
		return 1
	case h.Trials > 0:
		return h.Trials
	}
	budget := 8e9 * min(1, max(0.25, math.Pow(2000/float64(rows), 2)))
	return max(1, min(64, 6000/size, 1+int(budget/math.Pow(float64(size), 3))))
}

// Outcome is what the trials at one setting gave.
type Outcome struct {
	// Terms holds, for each scorer, the mean over the trials of its terms at every point.
	Terms []dense.Matrix
	// Errors holds each trial's squared error under the test measure.
	Errors []float64
}

// Run fits every setting, none larger than M, and returns its outcome. The first scorer is that of the squared error.
func (h Fits) Run(ctx context.Context, settings []schemas.Setting, scorers []metric.Scorer) ([]Outcome, error) {
	h.Holdout = true
	rows, outcomes := h.Rows(), make([]Outcome, len(settings))
	var total, done float64
	for _, s := range settings {
		total += float64(h.trialsAt(s.Samples, rows)) * h.trialFlops(s.Samples)
	}
	for trial := 0; ; {
		wanted, largest := 0, 0
		for _, s := range settings {
			if trial < h.trialsAt(s.Samples, rows) {
				wanted, largest = wanted+1, max(largest, s.Samples)
			}
		}
		if wanted == 0 {
			break
		}
		// Small trials run side by side, and are added up in order.
		batch := make([][]Outcome, sideBySide(h.trialBytes(largest, wanted)))
		err := parallel.Try(ctx, len(batch), func(k int) (err error) {
			batch[k], err = h.score(job.Silent(ctx), trial+k, rows, settings, scorers)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, ofTrial := range batch {
			for i, outcome := range ofTrial {
				outcomes[i].add(outcome)
				done += float64(len(outcome.Errors)) * h.trialFlops(settings[i].Samples)
			}
		}
		if err := job.Progress(ctx, "real fits", done/total); err != nil {
			return nil, err
		}
		trial += len(batch)
	}
	for _, outcome := range outcomes {
		outcome.average()
	}
	return outcomes, nil
}

// score returns one trial's outcome at each setting that has so many trials.
func (h Fits) score(ctx context.Context, trial, rows int, settings []schemas.Setting, scorers []metric.Scorer) ([]Outcome, error) {
	var wanted []schemas.Setting
	var origin []int
	for i, s := range settings {
		if trial < h.trialsAt(s.Samples, rows) {
			wanted, origin = append(wanted, s), append(origin, i)
		}
	}
	outcomes := make([]Outcome, len(settings))
	return outcomes, h.Predict(ctx, trial, wanted, func(i int, f dense.Matrix) {
		outcomes[origin[i]] = Score(f, scorers, h.Test)
	})
}

// Score returns the outcome of one fit's predictions.
func Score(f dense.Matrix, scorers []metric.Scorer, test schemas.Weights) (o Outcome) {
	for _, scorer := range scorers {
		terms := dense.New(scorer.Terms(), f.Cols)
		scorer.Fill(terms, f)
		o.Terms = append(o.Terms, terms)
	}
	o.Errors = []float64{simd.Dot(test, o.Terms[0].Data)}
	return o
}

func (o *Outcome) add(other Outcome) {
	if o.Terms == nil {
		*o = other
		return
	}
	for k, terms := range other.Terms {
		simd.Axpy(1, terms.Data, o.Terms[k].Data)
	}
	o.Errors = append(o.Errors, other.Errors...)
}

func (o Outcome) average() {
	for _, terms := range o.Terms {
		simd.Scale(1/float64(len(o.Errors)), terms.Data)
	}
}

// Predict hands visit, from many goroutines, one trial's predictions at each setting: a row for
// each output, and a column for each point. They are valid during the call.
func (h Fits) Predict(ctx context.Context, trial int, settings []schemas.Setting, visit func(i int, f dense.Matrix)) error {
	if len(settings) == 0 {
		return nil
	}
	h.Holdout = true
	largest := slices.MaxFunc(settings, func(a, b schemas.Setting) int { return a.Samples - b.Samples }).Samples
	return newShuffle(h, h.Draw(largest, h.Seed, trial), settings, visit).fit(ctx)
}
