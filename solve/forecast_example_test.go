package solve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// For a linear target of unit power on white inputs, the best ridge is the variance of the noise.
func ExampleCurve_bestRidge() {
	model := schemas.Spectrum{Exact: true, Eigenvalue: []float64{0.01}, Multiplicity: []float64{100}, Power: []float64{1}}
	curve, err := solve.Curve(context.Background(), model, solve.CurveOptions{Samples: []int{100}, BestRidge: true, Noise: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("ridge %.2f, error %.2f\n", curve.Rows[0].Ridge, curve.Rows[0].Eg)
	// Output: ridge 0.50, error 0.50
}

// Least squares on 100 features with noise 0.5 has the error 50/(P − 100).
func ExamplePlan() {
	model := schemas.Spectrum{Exact: true, Eigenvalue: []float64{0.01}, Multiplicity: []float64{100}, Power: []float64{1}}
	plan, err := solve.Plan(context.Background(), model, solve.PlanOptions{Errors: []float64{0.03}, Ridges: []float64{0}, Noise: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*plan.Rows[0].Samples, "samples")
	// Output: 1767 samples
}

// Points too far apart for the kernel say nothing of each other: the fit learns
// the rows that it is given, and on new ones predicts 0.
func ExampleRun() {
	x, y := schemas.MatrixOf([][]float64{{0}, {100}, {200}, {300}}), schemas.MatrixOf([][]float64{{1}, {-1}, {1}, {-1}})
	kernel := kernels.Options{Bandwidth: kernels.Bandwidth{Value: 1}}
	options := solve.RunOptions{CurveOptions: solve.CurveOptions{Samples: []int{2}, Ridges: []float64{0}}}
	curve, err := solve.Run(context.Background(), schemas.NewDataset(x, y), kernel, options)
	if err != nil {
		log.Fatal(err)
	}
	row := curve.Rows[0]
	fmt.Printf("eg %.1f, eg_fresh %.1f, measured %.1f\n", row.Eg, row.EgFresh, row.Measured)
	// Output: eg 0.5, eg_fresh 1.0, measured 1.0
}
