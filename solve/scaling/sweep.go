// Package scaling finds the ridge below which a predictor stops self-averaging,
// and the power laws that this ridge and the error follow (Tomasini, Sclocchi and Wyart 2022).
package scaling

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/solve/fits"
)

// Tally compares two predictors that were fitted on independent training sets.
type Tally struct {
	Error    float64 // the mean of their test errors
	Disputed float64 // the test weight of the points that they put in different classes
	Spread   float64 // Σ q‖f₁ − f₂‖² over those points
}

// SigmaF returns σ_f, the mean of ‖f₁ − f₂‖² where the classes differ. It is NaN if they never do.
func (t Tally) SigmaF() float64 { return t.Spread / t.Disputed }

// compare tallies predictions that have a row for each output and a column for each point, under q.
func compare(task fits.Task, q []float64, first, second dense.Matrix, classes bool) Tally {
	t := Tally{Error: (task.Score(first, q).Error + task.Score(second, q).Error) / 2}
	for i, weight := range q {
		if !classes || weight == 0 || fits.Class(first, i) == fits.Class(second, i) {
			continue
		}
		t.Disputed += weight
		for c := range first.Rows {
			gap := first.At(c, i) - second.At(c, i)
			t.Spread += weight * gap * gap
		}
	}
	return t
}

// Experiment is a source of pairs of fits.
type Experiment struct {
	Sizes []int   // ascending
	Scale float64 // the kernel's mean diagonal
	Flops float64 // a trial's work, or the products that take as long
	// pair returns one trial's tallies, for each size and, within it, each ridge.
	pair func(ctx context.Context, trial int, ridges []float64) ([]Tally, error)
	// bytes returns a trial's memory at so many ridges.
	bytes func(ridges int) float64
}

// Bytes returns the peak memory of Run on so many ridges.
func (e Experiment) Bytes(trials, ridges int) float64 {
	return fits.Bytes(trials, e.bytes(ridges)) + 3*job.Doubles(trials, len(e.Sizes)*ridges)
}

// Sweep holds the tallies of every trial.
type Sweep struct {
	Sizes  []int
	Ridges []float64 // ascending, from 0
	Trials [][]Tally // each by size and, within it, ridge
}

// Run fits so many pairs at every size, at ridge 0 and the given ridges, which are positive and ascend.
func (e Experiment) Run(ctx context.Context, trials int, ridges []float64) (Sweep, error) {
	s := Sweep{e.Sizes, append([]float64{0}, ridges...), make([][]Tally, trials)}
	err := fits.Each(ctx, trials, e.bytes(len(s.Ridges)), func(ctx context.Context, trial int) (err error) {
		s.Trials[trial], err = e.pair(ctx, trial, s.Ridges)
		return err
	})
	return s, err
}

// The default grid of ridges.
const (
	usualRidges = 30
	decades     = 15 // searched below the top; any further down is rounding
	perDecade   = 3
	// MaxRidges is the most that Grid returns.
	MaxRidges = decades*perDecade + 1
)

// Grid returns ridges that span all that the ridge can do. They end past the
// largest eigenvalue of any training set, and start where the fits of a short
// pilot run cannot yet be told from those at ridge 0.
func (e Experiment) Grid(ctx context.Context, trials int) ([]float64, error) {
	top := int(math.Ceil(math.Log10(float64(slices.Max(e.Sizes)))))
	ladder := func(from, steps int) (ridges []float64) {
		for i := from * steps; i <= top*steps; i++ {
			ridges = append(ridges, e.Scale*math.Pow(10, float64(i)/float64(steps)))
		}
		return ridges
	}
	pilot, err := e.Run(job.Silent(ctx), (trials+19)/20, ladder(top-decades, 1))
	if err != nil {
		return nil, err
	}
	return ladder(top-decades+min(max(pilot.plateau()-1, 0), decades-3), perDecade), nil
}

// plateau counts the first positive ridges that change neither the error nor σ_f by 3% at any size.
func (s Sweep) plateau() int {
	moved := func(from, to float64) bool { return math.Abs(to-from) > 0.03*from }
	mean := s.Mean()
	for r := 1; r < len(s.Ridges); r++ {
		for _, row := range mean {
			if moved(row[0].Error, row[r].Error) || moved(row[0].SigmaF(), row[r].SigmaF()) {
				return r - 1
			}
		}
	}
	return len(s.Ridges) - 1
}

// Mean returns the mean tally over the trials, by size and ridge. Its σ_f pools the sums of all pairs.
func (s Sweep) Mean() [][]Tally {
	sums, share := make([]Tally, len(s.Sizes)*len(s.Ridges)), 1/float64(len(s.Trials))
	for _, trial := range s.Trials {
		for i, t := range trial {
			sum := &sums[i]
			sum.Error, sum.Disputed, sum.Spread = sum.Error+share*t.Error, sum.Disputed+share*t.Disputed, sum.Spread+share*t.Spread
		}
	}
	return slices.Collect(slices.Chunk(sums, len(s.Ridges)))
}

// ErrorSE returns the standard error of the mean error at a size and ridge, by index.
func (s Sweep) ErrorSE(size, ridge int) float64 {
	scores := make([]fits.Score, len(s.Trials))
	for i, trial := range s.Trials {
		scores[i].Error = trial[size*len(s.Ridges)+ridge].Error
	}
	return fits.Summarise(s.Sizes[size], s.Ridges[ridge], scores).SE
}

// Agrees returns the smallest ridge from which the predictions at a size, one
// for each ridge, are all within 10% or two standard errors of the real fits. It is NaN if there is none.
func (s Sweep) Agrees(size int, predicted []float64) float64 {
	from, mean := math.NaN(), s.Mean()[size]
	for r, ridge := range slices.Backward(s.Ridges) {
		gap := math.Abs(predicted[r] - mean[r].Error)
		if near := gap <= 0.1*mean[r].Error || gap <= 2*s.ErrorSE(size, r); !near {
			break
		}
		from = ridge
	}
	return from
}
