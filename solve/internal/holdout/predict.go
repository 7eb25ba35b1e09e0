package holdout

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// solution is a fit that waits for its product with K.
type solution struct {
	setting          int
	alpha, residuals dense.Matrix // a row for each training row
	// Outsiders are not trained on, though their group is. Their predictions lose what it adds, a row of corrections.
	outsiders   []int
	corrections dense.Matrix
}

// settingsAtOnce is the number of fits whose predictions one pass over K makes. Each pays for the rows of the largest.
func settingsAtOnce(outputs int) int { return max(1, 48/outputs) }

// finish queues the fit that g now holds.
func (s *shuffle) finish(ctx context.Context, setting int, g *inverse) (err error) {
	fit := solution{setting: setting, alpha: g.alpha.View(0, 0, g.size, g.alpha.Cols).Clone()}
	if fit.residuals, err = g.residuals(ctx); err != nil {
		return err
	}
	if err := s.correctOutsiders(ctx, &fit, g); err != nil {
		return err
	}
	if g.size == s.Y.Rows { // every point has its residual, so there is no product to take
		return s.handOn(ctx, fit, dense.New(s.Y.Cols, s.Y.Rows))
	}
	if s.waiting = append(s.waiting, fit); len(s.waiting) < settingsAtOnce(s.Y.Cols) {
		return nil
	}
	return s.flush(ctx)
}

// correctOutsiders finds kᵀG[:, g] r_g, by which leaving out the group g changes the prediction at a point with kernel row k.
func (s *shuffle) correctOutsiders(ctx context.Context, fit *solution, g *inverse) error {
	if s.Group == nil {
		return nil
	}
	trained, inFit, place := s.sample.Rows[:g.size], make([]bool, s.Y.Rows), make([]int, s.Y.Rows) // places count from 1
	for _, row := range trained {
		inFit[row] = true
	}
	for k := range g.groups() {
		place[s.Group[trained[g.starts[k]]]] = k + 1
	}
	for point, group := range s.Group {
		if place[group] > 0 && !inFit[point] {
			fit.outsiders = append(fit.outsiders, point)
		}
	}
	if fit.corrections = dense.New(len(fit.outsiders), s.Y.Cols); fit.outsiders == nil || g.columns == 0 {
		return nil
	}
	k, err := s.K.Block(ctx, fit.outsiders, trained)
	if err != nil {
		return err
	}
	u, v := g.u.View(0, 0, g.size, g.columns), dense.New(k.Rows, g.columns)
	if err := device.Mul(ctx, v, k, u); err != nil {
		return err
	}
	return parallel.TryRows(ctx, v.Rows, v.Cols, func(j int) {
		start, block := g.group(place[s.Group[fit.outsiders[j]]] - 1)
		for at := start; at < start+block.Rows; at++ {
			simd.Axpy(simd.Dot(v.Row(j), u.Row(at)), fit.residuals.Row(at), fit.corrections.Row(j))
		}
	})
}

// flush predicts with the fits that wait, and hands on their predictions.
func (s *shuffle) flush(ctx context.Context) error {
	outputs, largest, waiting := s.Y.Cols, 0, s.waiting
	if s.waiting = nil; waiting == nil {
		return nil
	}
	for _, fit := range waiting {
		largest = max(largest, fit.alpha.Rows)
	}
	weights := dense.New(len(waiting)*outputs, largest)
	for k, fit := range waiting {
		dense.Transpose(weights.View(k*outputs, 0, outputs, fit.alpha.Rows), fit.alpha)
	}
	predictions, err := s.K.Product(ctx, weights, s.sample.Rows[:largest])
	if err != nil {
		return err
	}
	return parallel.Try(ctx, len(waiting), func(k int) error {
		return s.handOn(ctx, waiting[k], predictions.View(k*outputs, 0, outputs, predictions.Cols))
	})
}

// handOn leaves each point's group out of a fit's predictions f, and visits them.
func (s *shuffle) handOn(ctx context.Context, fit solution, f dense.Matrix) error {
	for c := range f.Rows {
		row := f.Row(c)
		for at, point := range s.sample.Rows[:fit.alpha.Rows] {
			row[point] = s.sample.Y.At(at, c) - fit.residuals.At(at, c)
		}
		for j, point := range fit.outsiders {
			row[point] -= fit.corrections.At(j, c)
		}
	}
	err := s.predictIsolated(ctx, fit, f)
	if err == nil {
		s.visit(fit.setting, f)
	}
	return err
}

// predictIsolated mends the predictions at training rows far from all others. There y − residual is only rounding,
// which shows the row's own class. Such a row's group does not move the others' α, so its prediction is their kᵀα.
func (s *shuffle) predictIsolated(ctx context.Context, fit solution, f dense.Matrix) error {
	const lost = 1e-11
	trained, largest := s.sample.Rows[:fit.alpha.Rows], func(v []float64) float64 { return floats.Norm(v, math.Inf(1)) }
	bound, sum := map[int]float64{}, make([]float64, f.Rows)
	var isolated []int
	for at, point := range trained {
		for c := range sum {
			sum[c] = f.At(c, point)
		}
		if least := lost * largest(s.sample.Y.Row(at)); largest(sum) < least {
			isolated, bound[point] = append(isolated, point), least
		}
	}
	for points := range slices.Chunk(isolated, 256) {
		k, err := s.K.Block(ctx, points, trained)
		if err != nil {
			return err
		}
		for i, point := range points {
			for at, other := range trained {
				if s.GroupOf(other) == s.GroupOf(point) {
					k.Set(i, at, 0)
				}
			}
		}
		sums := dense.New(k.Rows, f.Rows)
		dense.Mul(sums, 1, k, fit.alpha, 0)
		for i, point := range points {
			for c := 0; c < f.Rows && largest(sums.Row(i)) < 2*bound[point]; c++ { // otherwise large terms cancelled
				f.Set(c, point, sums.At(i, c))
			}
		}
	}
	return nil
}
