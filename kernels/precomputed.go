package kernels

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// Precomputed returns the gram table of a matrix made elsewhere, which it
// shares. Row i belongs to point i of data; with nil the points are numbered
// from 0 and have no targets. single says that the matrix was made in single
// precision. That it is positive semidefinite is left to the stage that factorises it.
func Precomputed(ctx context.Context, k schemas.Matrix, single bool, data *schemas.Dataset) (schemas.Gram, error) {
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
	if err := mendRounding(job.OrBackground(ctx), &gram, &step); err != nil {
		return schemas.Gram{}, err
	}
	gram.History = gram.History.Then(step)
	return gram, nil
}
