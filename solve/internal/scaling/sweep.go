// Package scaling finds the ridge below which a predictor stops self-averaging,
// and the power laws that this ridge and the error follow (Tomasini, Sclocchi and Wyart 2022).
package scaling

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// Tally compares two predictors that were fitted on independent training sets.
type Tally struct {
	Error    float64 // the mean of their test errors
	Disputed float64 // the test weight of the points that they put in different classes
	Spread   float64 // Σ q‖f₁ − f₂‖² over those points
}

// SigmaF returns σ_f, the mean of ‖f₁ − f₂‖² where the classes differ. It is NaN if they never do.
func (t Tally) SigmaF() float64 { return t.Spread / t.Disputed }

func (t *Tally) add(share float64, u Tally) {
	t.Error, t.Disputed, t.Spread = t.Error+share*u.Error, t.Disputed+share*u.Disputed, t.Spread+share*u.Spread
}

// judge compares predictors at test points, which are dealt into groups. It serves one trial.
type judge struct {
	scorer  fits.Scorer
	classes bool
	groups  int
	groupOf []int
	scratch dense.Matrix
}

func newJudge(task fits.Task, groups int, groupOf []int) judge {
	return judge{task.Scorer(), task.Classes, groups, groupOf, dense.New(5, len(groupOf))}
}

// compare appends each group's tally under q. The predictions have a row for each output and a column for each point.
func (j judge) compare(tallies []Tally, q []float64, first, second dense.Matrix) []Tally {
	tallies = append(tallies, make([]Tally, j.groups)...)
	byGroup, room := tallies[len(tallies)-j.groups:], j.scratch.Row
	errorA, errorB := j.scorer.Errors(room(0), first), j.scorer.Errors(room(1), second)
	classA, classB, spread := room(2), room(3), room(4)
	if j.classes {
		j.scorer.Classify(classA, first)
		j.scorer.Classify(classB, second)
		metric.SquaredGaps(spread, first, second)
	}
	for i, weight := range q {
		if weight == 0 {
			continue
		}
		point := Tally{Error: (errorA[i] + errorB[i]) / 2}
		if classA[i] != classB[i] {
			point.Disputed, point.Spread = 1, spread[i]
		}
		byGroup[j.groupOf[i]].add(weight, point)
	}
	return tallies
}

// Experiment is a source of pairs of fits.
type Experiment struct {
	Sizes []int   // ascending
	Scale float64 // the kernel's mean diagonal
	Flops float64 // a trial's work, or the products that take as long
	// groups counts the groups of test points. It is 1 when they stand for a model exactly.
	groups int
	// pair returns one trial's tallies, by size, ridge and group.
	pair func(ctx context.Context, trial int, ridges []float64) ([]Tally, error)
	// bytes returns a trial's memory at so many ridges.
	bytes func(ridges int) float64
}

// Bytes returns the peak memory of Run on so many ridges.
func (e Experiment) Bytes(trials, ridges int) float64 {
	return fits.Bytes(trials, e.bytes(ridges)) + 3*job.Doubles(trials, len(e.Sizes)*ridges*(1+e.groups))
}

// Sweep holds the tallies of every trial.
type Sweep struct {
	Sizes  []int
	Ridges []float64 // ascending, from 0
	Trials [][]Tally // each by size and, within it, ridge
	// Groups holds the same for each group of test points, as if it were all of them.
	Groups [][]Tally
}

// Run fits so many pairs at every size, at ridge 0 and the given ridges, which are positive and ascend.
func (e Experiment) Run(ctx context.Context, trials int, ridges []float64) (Sweep, error) {
	ridges = append([]float64{0}, ridges...)
	found := make([][]Tally, trials)
	if err := fits.Each(ctx, trials, e.bytes(len(ridges)), func(ctx context.Context, trial int) (err error) {
		found[trial], err = e.pair(ctx, trial, ridges)
		return err
	}); err != nil {
		return Sweep{}, err
	}
	cells := len(e.Sizes) * len(ridges)
	blank := func(n int) [][]Tally { return slices.Collect(slices.Chunk(make([]Tally, n*cells), cells)) }
	s := Sweep{e.Sizes, ridges, blank(trials), blank(e.groups)}
	for trial, tallies := range found {
		for i, t := range tallies {
			s.Trials[trial][i/e.groups].add(1, t)
			s.Groups[i%e.groups][i/e.groups].add(float64(e.groups)/float64(trials), t)
		}
	}
	return s, nil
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
func (s Sweep) Mean() [][]Tally { return s.bySize(average(s.Trials)) }

func (s Sweep) bySize(tallies []Tally) [][]Tally {
	return slices.Collect(slices.Chunk(tallies, len(s.Ridges)))
}

func average(lists [][]Tally) []Tally {
	mean, share := make([]Tally, len(lists[0])), 1/float64(len(lists))
	for _, list := range lists {
		for i, t := range list {
			mean[i].add(share, t)
		}
	}
	return mean
}

// Errors summarises the trials' errors at a size and ridge, by index.
func (s Sweep) Errors(size, ridge int) fits.Summary {
	scores := make([]fits.Score, len(s.Trials))
	for i, trial := range s.Trials {
		scores[i].Error = trial[size*len(s.Ridges)+ridge].Error
	}
	return fits.Summarise(s.Sizes[size], s.Ridges[ridge], scores)
}

// Agrees returns the smallest ridge from which the predictions at a size, one
// for each ridge, all agree with the real fits. It is NaN if there is none.
func (s Sweep) Agrees(size int, predicted []float64) float64 {
	from := math.NaN()
	for r, ridge := range slices.Backward(s.Ridges) {
		if !s.Errors(size, r).Agrees(predicted[r]) {
			break
		}
		from = ridge
	}
	return from
}
