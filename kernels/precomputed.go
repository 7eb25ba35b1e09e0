package kernels

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

// Precomputed returns the gram table of a matrix made elsewhere. Row i belongs to point i of
// data, and the matrix is shared. If data holds only some rows of its source, the matrix has them
// all, and those kept are taken by id. With nil data the points are numbered from 0 and have no
// targets. single says that the matrix was made in single precision. That it is positive
// semidefinite is left to the stage that factorises it.
func Precomputed(ctx context.Context, k schemas.Matrix, single bool, data *schemas.Dataset) (schemas.Gram, error) {
	if err := schemas.CheckMatrix(k); err != nil {
		return schemas.Gram{}, fmt.Errorf("the matrix: %w", err)
	}
	if k.Empty() {
		return schemas.Gram{}, errors.New("the matrix is empty")
	}
	if k.Rows != k.Cols {
		return schemas.Gram{}, fmt.Errorf("the matrix has %d rows and %d columns, so it is not square; "+
			"give the kernel's value on every pair of points, test points included", k.Rows, k.Cols)
	}
	gram := schemas.Gram{Points: schemas.Points{ID: schemas.Sequence(k.Rows)}, K: k, Single: single}
	if data != nil {
		if !data.Unlabelled.Empty() {
			return schemas.Gram{}, errors.New("the test rows have no answers, and a precomputed kernel cannot match them to the training rows; give their answers, or leave out `Test`")
		}
		if data.Len() != k.Rows {
			rows, err := rowsByID(*data, k.Rows)
			if err != nil {
				return schemas.Gram{}, err
			}
			gram.K = k.Take(rows, rows)
		}
		gram.Points, gram.History = data.Points, data.History
	}
	if err := gram.Validate(); err != nil {
		return schemas.Gram{}, err
	}
	step := schemas.Step{Command: "gram"}
	step.Sayf("%s rows of a precomputed kernel", humanize.Comma(int64(gram.K.Rows)))
	if single {
		step.Sayf("single precision")
	}
	if err := mendRounding(job.OrBackground(ctx), &gram, &step); err != nil {
		return schemas.Gram{}, err
	}
	gram.History = gram.History.Then(step)
	return gram, nil
}

// rowsByID returns the rows of a matrix of order n that belong to the points of data.
func rowsByID(data schemas.Dataset, n int) ([]int, error) {
	rows := make([]int, data.Len())
	for i, id := range data.ID {
		rows[i] = int(id)
	}
	// Without a count of the source's rows, only gaps in the ids show that some were left out.
	selected := data.Numbered == int64(n) || data.Numbered < 0 || data.Numbered == 0 && !slices.Equal(data.ID, schemas.Sequence(data.Len()))
	if !selected || len(rows) == 0 || slices.Min(rows) < 0 || slices.Max(rows) >= n {
		return nil, fmt.Errorf("the matrix has %d rows but the dataset has %d; they must hold the same points in the same order",
			n, max(int64(data.Len()), data.Numbered))
	}
	return rows, nil
}
