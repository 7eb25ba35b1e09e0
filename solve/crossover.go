package solve

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/scaling"
)

// CrossoverOptions are the options of [Crossover], [CrossoverOfDataset] and [CrossoverOfModel].
type CrossoverOptions struct {
	// Samples lists the training-set sizes. The default is five, as large as is quick.
	Samples []int
	// Ridges lists the ridges to sweep, beside 0. The default finds a range that brackets λ*.
	Ridges []float64
	// Trials is the number of pairs of fits at each size and ridge. The default is more when they are cheap.
	Trials *int
	Seed   uint64
}

// Validate returns the first thing wrong with the options, whatever the data.
func (o CrossoverOptions) Validate() error {
	return cmp.Or(checkSamples(o.Samples...), checkNonNegative("Ridges", o.Ridges...), checkTrials(o.Trials, 1))
}

// sweeper is a source of real fits, with the theory to hold them against.
type sweeper struct {
	experiment scaling.Experiment
	// predict returns the theory's error in each case. Nil means that there is no theory.
	predict func(context.Context, []schemas.Setting) ([]float64, error)
	// measured says that predict gives real fits in place of a theory.
	measured bool
	// leastTrials and mostTrials bound the default number of trials.
	leastTrials, mostTrials int
	// heldBytes is held throughout, and theory is what predict costs beside it.
	heldBytes float64
	theory    Need

	classes   bool    // σ_f is defined
	xi        float64 // the target's divergence, 0 for classes
	intrinsic float64
	history   schemas.History
	step      schemas.Step
}

// trials returns the number of pairs to fit.
func (s *sweeper) trials(o CrossoverOptions) int {
	return *cmp.Or(o.Trials, new(affordableTrials(s.experiment.Flops/2, s.leastTrials, s.mostTrials)))
}

func (s *sweeper) need(o CrossoverOptions) Need {
	trials := s.trials(o)
	return Need{
		Task:   "the crossover up to " + phrase.Count(slices.Max(s.experiment.Sizes), "sample"),
		Bytes:  s.heldBytes + max(s.theory.Bytes, s.experiment.Bytes(trials, 1+cmp.Or(len(o.Ridges), scaling.MaxRidges))),
		Flops:  s.theory.Flops + float64(trials)*s.experiment.Flops,
		Remedy: cmp.Or(s.theory.Remedy, "try smaller `Samples` or fewer `Trials`"),
	}
}

// run sweeps the ridge, and sets the theory beside the fits.
func (s *sweeper) run(ctx context.Context, o CrossoverOptions) (result schemas.Crossover, err error) {
	if err := job.Admit(ctx, s.need(o)); err != nil {
		return result, err
	}
	trials, ridges := s.trials(o), slices.DeleteFunc(ascending(o.Ridges), func(ridge float64) bool { return ridge == 0 })
	if len(o.Ridges) == 0 {
		if ridges, err = s.experiment.Grid(ctx, trials); err != nil {
			return result, err
		}
		for i, ridge := range ridges {
			ridges[i] = tidy(ridge)
		}
	}
	sweep, err := s.experiment.Run(ctx, trials, ridges)
	if err != nil {
		return result, err
	}
	predicted, err := s.predictions(ctx, sweep)
	if err != nil {
		return result, err
	}
	s.step.Set("samples", sweep.Sizes)
	s.step.Set("ridge", sweep.Ridges)
	s.step.Set("trials", trials)
	s.step.Set("seed", o.Seed)
	s.step.Sayf("%s, %s, %s of fits", span("size", sweep.Sizes), span("ridge", sweep.Ridges), phrase.Count(trials, "pair"))
	return s.tables(sweep, predicted, sweep.Laws(rand.New(rand.NewPCG(o.Seed, math.MaxUint64))))
}

// predictions returns the theory's error by size and ridge, or NaN throughout if there is none.
func (s *sweeper) predictions(ctx context.Context, sweep scaling.Sweep) (predicted [][]float64, err error) {
	var cases []schemas.Setting
	for _, size := range sweep.Sizes {
		for _, ridge := range sweep.Ridges {
			cases = append(cases, schemas.Setting{Samples: size, Ridge: ridge})
		}
	}
	flat := slices.Repeat([]float64{math.NaN()}, len(cases))
	if s.predict != nil {
		flat, err = s.predict(ctx, cases)
	}
	return slices.Collect(slices.Chunk(flat, len(sweep.Ridges))), err
}

func (s *sweeper) tables(sweep scaling.Sweep, predicted [][]float64, laws scaling.Laws) (result schemas.Crossover, err error) {
	fitted := s.scalingLaws(sweep.Sizes, predicted, laws)
	for i, means := range sweep.Mean() {
		size, star := sweep.Sizes[i], laws.Star[i]
		if math.IsInf(means[0].Error, 0) {
			return result, errOverflow
		}
		result.Rows = append(result.Rows, schemas.CrossoverRow{Samples: size,
			RidgeStar: star.Value, RidgeStarLow: star.Low, RidgeStarHigh: star.High, RidgeAgrees: sweep.Agrees(i, predicted[i]),
			SigmaF: means[0].SigmaF(), ErrorRidgeless: means[0].Error, ErrorRidgelessSE: sweep.Errors(i, 0).SE,
			PredictedRidgeless: predicted[i][0], ScalingLaws: fitted})
		if s.measured {
			result.Rows[i].RidgeAgrees = math.NaN()
		}
		for r := 1; r < len(means); r++ {
			result.Sweep.Rows = append(result.Sweep.Rows, schemas.SweepRow{Samples: size,
				Ridge: sweep.Ridges[r], RidgeScaled: sweep.Ridges[r] / math.Pow(float64(size), laws.Ridge.Value),
				Error: means[r].Error, ErrorSE: sweep.Errors(i, r).SE, ErrorScaled: means[r].Error / math.Pow(float64(size), laws.Error.Value),
				Predicted: predicted[i][r], SigmaF: means[r].SigmaF()})
		}
	}
	s.explain(result.Rows, laws)
	result.History = s.history.Then(s.step)
	result.Sweep.History = result.History
	return result, nil
}

func (s *sweeper) scalingLaws(sizes []int, predicted [][]float64, laws scaling.Laws) schemas.ScalingLaws {
	ridgeless := make([]float64, len(sizes))
	for i := range sizes {
		ridgeless[i] = predicted[i][0]
	}
	theory := scaling.PowerLaw(sizes, ridgeless)
	dimension, chi, _ := laws.Geometry(s.xi)
	return schemas.ScalingLaws{RidgeExponent: laws.Ridge.Value, RidgeExponentSE: laws.Ridge.SE,
		ErrorExponent: laws.Error.Value, ErrorExponentSE: laws.Error.SE, PredictedExponent: theory.Value, PredictedExponentSE: theory.SE,
		Dimension: dimension.Value, DimensionSE: dimension.SE, Chi: chi.Value, ChiSE: chi.SE, IntrinsicDimension: s.intrinsic}
}

// explain gives the findings, and the reason for each null.
func (s *sweeper) explain(rows []schemas.CrossoverRow, laws scaling.Laws) {
	var undisputed, missed []int
	for _, row := range rows {
		if !(row.SigmaF > 0) {
			undisputed = append(undisputed, row.Samples)
		} else if math.IsNaN(row.RidgeStar) {
			missed = append(missed, row.Samples)
		}
	}
	switch last := rows[len(rows)-1]; {
	case s.predict == nil:
	case s.measured:
		s.step.Sayf("the formula does not hold for groups, so eg_fresh comes from other real fits, and there is no ridge_agrees")
	case math.IsNaN(last.RidgeAgrees):
		s.step.Sayf("at %s the theory misses the fits even at the largest ridge", phrase.Count(last.Samples, "sample"))
	default:
		s.step.Sayf("at %s the theory holds from ridge %.3g", phrase.Count(last.Samples, "sample"), last.RidgeAgrees)
	}
	if !s.classes {
		s.step.Sayf("the targets are not classes, so there is no λ*")
		return
	}
	if undisputed != nil {
		s.step.Warnf("ridge_star is null at %s: no two ridgeless fits gave a point different classes; try more `Trials`", span("size", undisputed))
	}
	if missed != nil {
		s.step.Warnf("ridge_star is null at %s: σ_f does not fall to half between two of the ridges; try a wider `Ridge`", span("size", missed))
	}
	if dimension, chi, err := laws.Geometry(s.xi); err != nil {
		s.step.Warnf("dimension and chi are not resolved: %v", err)
	} else {
		s.step.Sayf("λ* ∝ P^%.2f and error ∝ P^%.2f imply d = %.3g ± %.1g, χ = %.3g ± %.1g",
			laws.Ridge.Value, laws.Error.Value, dimension.Value, dimension.SE, chi.Value, chi.SE)
	}
}
