package measure

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

const (
	// maxRounds bounds the rounds of exchanges.
	maxRounds = 8
	// A round that lowers the loss by less than this share of it is the last.
	worthARound = 0.005
)

// fill is forward selection: it adds the point that most lowers the loss until there are so many.
func (s *posterior) fill(ctx context.Context, samples int) error {
	for len(s.chosen) < samples {
		if err := job.Progress(ctx, "choosing rows", float64(len(s.chosen))/float64(samples)); err != nil {
			return err
		}
		s.add(floats.MaxIdx(s.openGains()))
	}
	return nil
}

func (s *posterior) chosenRows() []int {
	rows := make([]int, len(s.chosen))
	for i, j := range s.chosen {
		rows[i] = s.rows[j]
	}
	return rows
}

// Select returns the rows, in order, of a set of trainable points on which one
// fit has a low error under g's test measure. Without targets it lowers the
// posterior variance instead: that error's mean over targets drawn from the kernel.
//
// It adds the best point to start, which may be empty, until there are enough.
// Then, in rounds, each chosen point gives way to the best replacement, which
// may be itself. Each move costs one pass over a matrix of trainable by tested
// points. K is positive semidefinite, and not zero at every trainable point.
func Select(ctx context.Context, g schemas.Gram, samples int, ridge float64, start []int) ([]int, error) {
	p := newPool(g)
	if samples == p.k.Rows {
		return p.rows[:samples], nil
	}
	s := newPosterior(p, max(ridge, leastRidge(p, g.Single)), samples)
	for _, row := range start {
		s.add(slices.Index(p.rows, row))
	}
	if err := s.fill(ctx, samples); err != nil {
		return nil, err
	}
	for round := range maxRounds {
		before := s.loss()
		for i := range samples {
			if err := job.Progress(ctx, "exchanging rows", (float64(round)+float64(i)/float64(samples))/maxRounds); err != nil {
				return nil, err
			}
			s.dropOldest()
			s.add(floats.MaxIdx(s.openGains()))
		}
		if !(before-s.loss() > worthARound*math.Abs(before)) {
			break
		}
	}
	rows := s.chosenRows()
	slices.Sort(rows)
	return rows, job.Progress(ctx, "exchanging rows", 1)
}

// leastRidge keeps the pivots of repeated rows, and of rows past the rank, well above rounding.
func leastRidge(p pool, single bool) float64 {
	top := floats.Max(p.diagonal[:p.k.Rows])
	if single {
		return 1e-5 * top
	}
	return 1e-11 * top
}

// openGains returns the gains, with −Inf at the points that are taken.
func (s *posterior) openGains() []float64 {
	gains := s.gains()
	for _, j := range s.chosen {
		gains[j] = math.Inf(-1)
	}
	return gains
}

// Ranked returns the rows of Select, in the order in which forward selection takes them when it has no others.
func Ranked(ctx context.Context, g schemas.Gram, samples int, ridge float64) ([]int, error) {
	rows, err := Select(ctx, g, samples, ridge, nil)
	if err != nil {
		return nil, err
	}
	g.TestWeight, g.TrainWeight = g.TestMeasure(), make([]float64, g.Len())
	for _, row := range rows {
		g.TrainWeight[row] = 1
	}
	p := newPool(g)
	s := newPosterior(p, max(ridge, leastRidge(p, g.Single)), samples)
	err = s.fill(ctx, samples)
	return s.chosenRows(), err
}
