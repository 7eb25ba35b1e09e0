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
	if err := job.Admit(ctx, Need(data.X.Rows, data.X.Cols, options)); err != nil {
		return schemas.Gram{}, err
	}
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
			"check the features' scale and the kernel's options", kernel.name)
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
		Remedy: `try "krr ingest --subsample N" for fewer rows`,
	}
}

// Precomputed returns the gram table of a matrix made elsewhere, which it
// shares. Row i belongs to point i of data; with nil the points are numbered
// from 0 and have no targets. single says that the matrix was made in single
// precision. That it is positive semidefinite is left to the stage that factorises it.
func Precomputed(k schemas.Matrix, single bool, data *schemas.Dataset) (schemas.Gram, error) {
	if k.Empty() {
		return schemas.Gram{}, errors.New("the matrix is empty")
	}
	if k.Rows != k.Cols {
		return schemas.Gram{}, fmt.Errorf("the matrix has %d rows and %d columns, so it is not square; "+
			"give the kernel's value on every pair of points, test points included", k.Rows, k.Cols)
	}
	gram := schemas.Gram{Points: schemas.Points{ID: schemas.Sequence(k.Rows)}, K: k, Single: single}
	if data != nil {
		if data.Len() != k.Rows {
			return schemas.Gram{}, fmt.Errorf("the matrix has %d rows but the dataset has %d; "+
				"they must hold the same points in the same order", k.Rows, data.Len())
		}
		gram.Points, gram.History = data.Points, data.History
	}
	if err := gram.Validate(); err != nil {
		return schemas.Gram{}, err
	}
	step := schemas.Step{Command: "gram"}
	step.Sayf("%s rows of a precomputed kernel", humanize.Comma(int64(k.Rows)))
	if single {
		step.Sayf("single precision")
	}
	gram.History = gram.History.Then(step)
	return gram, nil
}
