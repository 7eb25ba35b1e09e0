package solve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// On two equally likely points, this kernel's modes are (1, 1) and (1, −1), and the targets are twice the first plus the second.
func ExampleEigen() {
	gram := schemas.Gram{
		K:      schemas.MatrixOf([][]float64{{2, 1}, {1, 2}}),
		Points: schemas.Points{ID: schemas.Sequence(2), Y: schemas.MatrixOf([][]float64{{3}, {1}})},
	}
	spectrum, err := solve.Eigen(context.Background(), gram, solve.EigenOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("eigenvalues %.2f, power %.2f\n", spectrum.Eigenvalue, spectrum.Power)
	// Output: eigenvalues [1.50 0.50], power [4.00 1.00]
}
