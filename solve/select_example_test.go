package solve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// poolOf is a pool of one batch. A large one would call each many times.
func poolOf(x schemas.Matrix) solve.Pool {
	return func(_ schemas.Preparation, each func(schemas.Dataset) error) ([]string, error) {
		return nil, each(schemas.NewDataset(x, schemas.Matrix{}))
	}
}

// The classes meet at 5, so the row there is the one to label.
func ExampleProblem_Select() {
	labelled := schemas.NewDataset(schemas.MatrixOf([][]float64{{0}, {10}}), schemas.MatrixOf([][]float64{{-1}, {1}}))
	pool := poolOf(schemas.MatrixOf([][]float64{{0.5}, {9.5}, {5}}))
	rows, err := solve.FromData(labelled, kernels.Options{}).Select(context.Background(), pool, solve.SelectOptions{Samples: 1})
	if err != nil {
		log.Fatal(err)
	}
	ids, _ := rows.Column("id")
	fmt.Println(ids.Ints)
	// Output: [2]
}
