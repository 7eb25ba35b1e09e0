// Package kernels evaluates kernel functions between points, and makes Gram matrices.
package kernels

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// Gram returns the kernel's value on every pair of the dataset's points.
// Identical points get identical rows.
func Gram(ctx context.Context, data schemas.Dataset, options Options) (schemas.Gram, error) {
	if !data.Unlabelled.Empty() {
		return schemas.Gram{}, errors.New("a gram table cannot hold test rows without answers; solve.Problem.Gram turns them into a test measure")
	}
	if err := job.Admit(ctx, Need(data.X.Rows, data.X.Cols, options)); err != nil {
		return schemas.Gram{}, err
	}
	data = options.Input(data)
	kernel, err := Resolve(ctx, data, options)
	if err != nil {
		return schemas.Gram{}, err
	}
	k, err := kernel.Matrix(ctx, data.X)
	if err != nil {
		return schemas.Gram{}, err
	}
	step := schemas.Step{Command: "gram"}
	step.Sayf("%s rows", humanize.Comma(int64(k.Rows)))
	kernel.Record(&step)
	gram := schemas.Gram{Points: data.Points, K: k, History: data.History.Then(step)}
	if gram.MeanDiagonal() < smallestSquare {
		return schemas.Gram{}, fmt.Errorf("the %s kernel is zero, or too near it to compute with, on every training row; "+
			"check the features' scale and the kernel's options", kernel.Name())
	}
	return gram, nil
}

// Need returns what the Gram matrix of a dataset of that shape costs.
func Need(rows, features int, options Options) job.Need {
	beside := features
	if name := options.name(); name == "ntk" || name == "nngp" {
		// Each layer's lengths, and the rows' directions, which are copied out when many are nearly parallel.
		beside += features + 3*(min(valueOr(options.HiddenLayers, defaultLayers), maxLayers)+1)
	}
	return job.Need{
		Task:   fmt.Sprintf("the Gram matrix of %s rows", humanize.Comma(int64(rows))),
		Bytes:  job.Doubles(rows, rows) + job.Doubles(rows, beside),
		Flops:  float64(rows) * float64(rows) * float64(features),
		Remedy: "try \"krr ingest `Subsample` N\" for fewer rows",
	}
}
