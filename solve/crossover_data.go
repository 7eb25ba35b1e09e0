package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
	"github.com/krr-toolkit/krr/solve/internal/scaling"
)

// Crossover finds, for each size, the ridge below which predictors stop
// self-averaging and the theory stops holding (Tomasini, Sclocchi and Wyart 2022).
// It fits pairs of training sets that share no group, tests them on groups that
// neither saw, and sets eg_fresh beside them.
func Crossover(ctx context.Context, gram schemas.Gram, options CrossoverOptions) (schemas.Crossover, error) {
	ctx = job.OrBackground(ctx)
	return crossoverOfPool(ctx, gram, math.NaN(), options)
}

// CrossoverOfDataset is [Crossover] under a kernel. From the features it also estimates the intrinsic dimension.
func CrossoverOfDataset(ctx context.Context, data schemas.Dataset, kernel kernels.Options, options CrossoverOptions) (schemas.Crossover, error) {
	ctx = job.OrBackground(ctx)
	if err := data.Validate(); err != nil {
		return schemas.Crossover{}, err
	}
	planned, err := poolSweeper(data.Points, fits.Kernel{}, options)
	if err != nil {
		return schemas.Crossover{}, err
	}
	need := planned.need(options)
	need.Bytes = max(need.Bytes, planned.heldBytes+scaling.TwoNNBytes(data.Len(), data.X.Cols)) + job.Doubles(data.Len(), data.X.Cols)
	if err := job.Admit(ctx, need); err != nil {
		return schemas.Crossover{}, err
	}
	gram, err := FromData(data, kernel).Gram(ctx, options.Seed)
	if err != nil {
		return schemas.Crossover{}, err
	}
	gram.Points = grouped(gram.Points, gram.K)
	var apart []int // a row from each group
	for _, members := range fits.NewTask(gram.Points).Members(gram.TrainMeasure()) {
		apart = append(apart, members[0])
	}
	intrinsic, err := scaling.TwoNN(job.Silent(ctx), data.X, apart)
	if err != nil {
		return schemas.Crossover{}, err
	}
	result, err := crossoverOfPool(ctx, gram, intrinsic, options)
	if err == nil && math.IsNaN(intrinsic) {
		result.History[len(result.History)-1].Warnf("intrinsic_dimension is null: it needs 20 groups or distinct rows whose two nearest neighbours do not tie")
	}
	return result, err
}

func crossoverOfPool(ctx context.Context, gram schemas.Gram, intrinsic float64, options CrossoverOptions) (schemas.Crossover, error) {
	if err := gram.Validate(); err != nil {
		return schemas.Crossover{}, err
	}
	gram.Points = grouped(gram.Points, gram.K)
	kernel := kernelOf(gram)
	if err := kernel.CheckDefinite(job.Silent(ctx), checkedRows); err != nil {
		return schemas.Crossover{}, err
	}
	if !(gram.MeanDiagonal() > 0) {
		return schemas.Crossover{}, errZeroKernel
	}
	s, err := poolSweeper(gram.Points, kernel, options)
	if err != nil {
		return schemas.Crossover{}, err
	}
	s.intrinsic, s.history, s.experiment.Scale = intrinsic, gram.History, gram.MeanDiagonal()
	if task := fits.NewTask(gram.Points); task.Group != nil {
		r, err := newRealFits(gram.Points, kernels.Dense(gram.K), gram.Single, holdoutOptions{Seed: options.Seed + 1}, 0)
		if err != nil {
			return schemas.Crossover{}, err
		}
		s.predict, s.measured = r.Errors, true
	} else if task.Train.Uniform() {
		s.predict = func(ctx context.Context, cases []schemas.Setting) ([]float64, error) {
			return freshErrors(ctx, gram, EigenOptions{}, cases)
		}
	} else {
		s.step.Warnf("the predictions and ridge_agrees are null: for eg_fresh, %v", fresh.ErrWeighted)
	}
	return s.run(ctx, options)
}

// poolSweeper checks the options against the points. It does not read the kernel, so the cost is known before K is made.
func poolSweeper(points schemas.Points, kernel fits.Kernel, o CrossoverOptions) (*sweeper, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if points.Y.Empty() {
		return nil, errNoTargets
	}
	task := fits.NewTask(points)
	if err := checkGroups(task); err != nil {
		return nil, err
	}
	trainable, limit := len(task.Train.Support()), task.MaxHoldout()/2
	if len(o.Samples) == 0 {
		top := max(1, min(trainable/3, largestDefaultFit))
		o.Samples = LogSizes(max(top/16, min(top, 5)), top, 5)
	}
	if top := slices.Max(o.Samples); top > limit {
		return nil, fmt.Errorf("a size of %d is too large: two training sets that share no point, with a point left to test, "+
			"can have at most %d of these %d training rows each; use smaller `Samples` or more rows", top, limit, trainable)
	}
	s := &sweeper{experiment: scaling.Pool(kernel, task, ascending(o.Samples), o.Seed), leastTrials: 20, mostTrials: 200,
		classes: task.Classes, heldBytes: job.Doubles(points.Len(), points.Len()), step: schemas.Step{Command: "crossover"}}
	if task.Train.Uniform() {
		s.theory = EigenNeed(points, EigenOptions{Overwrite: true})
	}
	s.theory.Remedy = "try `Subsample` when ingesting"
	return s, nil
}

// freshErrors returns eg_fresh in each case.
func freshErrors(ctx context.Context, gram schemas.Gram, options EigenOptions, cases []schemas.Setting) ([]float64, error) {
	spectrum, err := eigen(ctx, gram, options)
	if err != nil {
		return nil, err
	}
	model, err := fresh.New(spectrum)
	if err != nil {
		return nil, err
	}
	return model.Errors(ctx, cases)
}
