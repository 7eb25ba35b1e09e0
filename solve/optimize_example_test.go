package solve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// unrelatedPoints has K = I, so that each point teaches only its own target.
func unrelatedPoints() schemas.Gram {
	return schemas.Gram{
		Points: schemas.Points{ID: []int64{0, 1, 2}, Y: schemas.Matrix{Rows: 3, Cols: 1, Stride: 1, Data: []float64{2, 0, -3}}},
		K:      schemas.Matrix{Rows: 3, Cols: 3, Stride: 3, Data: []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}},
	}
}

// With one sample, the best measure draws the point with the largest target.
func ExampleOptimize() {
	result, err := solve.Optimize(context.Background(), unrelatedPoints(), solve.OptimizeOptions{Samples: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", result.Weight)
	// Output: [0.0 0.0 1.0]
}

func ExampleSelect() {
	result, err := solve.Select(context.Background(), unrelatedPoints(), solve.SelectOptions{Samples: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Rows)
	// Output: [{0} {2}]
}
