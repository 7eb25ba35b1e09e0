package search

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// scorer gives the held-out losses of kernels on a task whose training points come first.
type scorer struct {
	task    fits.Task
	seed    uint64
	trained int
	points  []int
	// squared and metric score predictions.
	squared, metric metric.Scorer
}

func newScorer(task fits.Task, m metric.Metric, seed uint64) scorer {
	s := scorer{task: task, seed: seed, trained: len(task.Train.Support()), points: dense.Sequence(task.Y.Rows)}
	s.squared, s.metric = metric.Squared.Scorer(task.Y, nil, nil), m.Scorer(task.Y, task.Test, [][]int{s.points})
	return s
}

func (s scorer) loss(by metric.Scorer, f dense.Matrix) Loss {
	terms, influence := dense.New(by.Terms(), f.Cols), make([]float64, f.Cols)
	by.Fill(terms, f)
	return NewLoss(by.Loss(terms, s.points, s.task.Test, influence), 1, influence, s.task.Group)
}

// atLowest returns the losses at the ridge of lowest squared error, which is how every stage finds its best ridge.
// Predictions holds those of each ridge.
func (s scorer) atLowest(ridges []float64, predictions []dense.Matrix) (c Candidate) {
	c.Squared.Value = math.Inf(1)
	var best dense.Matrix
	for r, f := range predictions {
		if f.Empty() {
			continue
		}
		if loss := s.loss(s.squared, f); loss.Value < c.Squared.Value {
			c.Ridge, c.Squared, best = ridges[r], loss, f
		}
	}
	if !best.Empty() {
		c.Metric = s.loss(s.metric, best)
	}
	return c
}

// predict returns, for each ridge, the prediction at every point of the fit to the other groups' training points: a row
// for each output, or nothing where the ridge is not worth trying. It may destroy k.
func (s scorer) predict(ctx context.Context, k dense.Matrix, ridges []float64) ([]dense.Matrix, error) {
	if s.byReduction(ridges) {
		return s.reduced(ctx, k, ridges)
	}
	settings, predictions := make([]schemas.Setting, len(ridges)), make([]dense.Matrix, len(ridges))
	for r, ridge := range ridges {
		settings[r] = schemas.Setting{Samples: s.trained, Ridge: ridge, Noise: s.task.Noise}
	}
	return predictions, holdout.Fits{Task: s.task, K: kernels.Dense(k), Seed: s.seed}.
		Predict(ctx, 0, settings, func(r int, f dense.Matrix) { predictions[r] = f.Clone() })
}

// byReduction reports whether one reduction to a band serves the ridges, and costs less than a factor for each.
func (s scorer) byReduction(ridges []float64) bool {
	return s.task.Group == nil && s.task.Noise == 0 && len(ridges) > 3 && slices.Min(ridges) > 0
}

// usualRidge is the least ridge that is tried at first. Most kernels want no less, and from here up single precision serves.
const usualRidge = 9e-5

// reduced is predict by one reduction to a band. Of the ridges, which ascend, it leaves out the tiny ones unless the error still falls towards them.
func (s scorer) reduced(ctx context.Context, k dense.Matrix, ridges []float64) ([]dense.Matrix, error) {
	n, y := s.trained, s.task.Y
	reduction, err := factor.Reduce(ctx, k.View(0, 0, n, n), y.View(0, 0, n, y.Cols))
	if err != nil {
		return nil, err
	}
	tiny, _ := slices.BinarySearch(ridges[:len(ridges)-2], usualRidge)
	usual, err := s.leaveOneOut(ctx, reduction, k, ridges[tiny:])
	if err != nil {
		return nil, err
	}
	first := make([]dense.Matrix, tiny)
	if tiny > 0 && (usual[0].Empty() || usual[1].Empty() || s.loss(s.squared, usual[0]).Value < (1-leastGain)*s.loss(s.squared, usual[1]).Value) {
		first, err = s.leaveOneOut(ctx, reduction, k, ridges[:tiny])
	}
	return append(first, usual...), err
}

// leaveOneOut takes the residual (Gy)ᵢ/Gᵢᵢ at each training point, and kᵀGy at the others.
func (s scorer) leaveOneOut(ctx context.Context, reduction *factor.Reduction, k dense.Matrix, ridges []float64) ([]dense.Matrix, error) {
	n, y := s.trained, s.task.Y
	var others dense.Matrix
	if n < k.Rows {
		others = k.View(n, 0, k.Rows-n, n).Clone()
	}
	g, err := reduction.Inverses(ctx, ridges, others)
	if err != nil {
		return nil, err
	}
	predictions := make([]dense.Matrix, len(ridges))
	for r, definite := range g.Definite {
		if definite {
			predictions[r] = g.Solution.View(r*y.Cols, 0, y.Cols, k.Rows)
		}
		for c := range predictions[r].Rows {
			f := predictions[r].Row(c)
			for i, diagonal := range g.Diagonal.Row(r)[:n] {
				// Gᵢᵢ has six digits. Below them a prediction is only rounding, which shows the point's own class.
				if f[i] = y.At(i, c) - f[i]/diagonal; math.Abs(f[i]) < 1e-5*math.Abs(y.At(i, c)) {
					f[i] = 0
				}
			}
		}
	}
	return predictions, nil
}
