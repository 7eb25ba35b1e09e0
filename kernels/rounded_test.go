package kernels

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/schemas"
)

// printed returns the matrix of f(|i − j|/10) as it is read back from text.
func printed(format string, f func(distance float64) float64) dense.Matrix {
	k := dense.New(30, 30)
	for i := range k.Rows {
		for j := range k.Cols {
			k.Row(i)[j], _ = strconv.ParseFloat(fmt.Sprintf(format, f(math.Abs(float64(i-j))/10)), 64)
		}
	}
	return k
}

func TestRoundedMatricesAreMadeSemidefinite(t *testing.T) {
	gaussian := func(d float64) float64 { return math.Exp(-d * d) }
	exact := printed("%v", gaussian)
	for format, step := range map[string]float64{"%.3f": 1e-3, "%.6f": 1e-6, "%.10f": 1e-10, "%.5g": 1e-5} {
		gram := schemas.Gram{K: printed(format, gaussian)}
		if err := mendRounding(t.Context(), &gram, &schemas.Step{}); err != nil {
			t.Fatal(err)
		}
		for i, v := range gram.K.Data {
			if math.Abs(v-exact.Data[i]) > 10*step {
				t.Fatalf("%s: entry %d is %v, not %v", format, i, v, exact.Data[i])
			}
		}
		if values, _, err := factor.Eigen(t.Context(), gram.K); err != nil || values[29] < -30*0x1p-52*values[0] {
			t.Errorf("%s: the least eigenvalue is %v: %v", format, values[29], err)
		}
	}
}

func TestOtherRoundedMatricesAreLeftAlone(t *testing.T) {
	for name, f := range map[string]func(float64) float64{
		"definite":   func(d float64) float64 { return math.Exp(-d) },
		"singular":   func(float64) float64 { return 0.123456 },
		"indefinite": func(d float64) float64 { return math.Exp(-math.Pow(d, 2.01)) },
	} {
		k := printed("%.6f", f)
		gram := schemas.Gram{K: k}
		if err := mendRounding(t.Context(), &gram, &schemas.Step{}); err != nil || &gram.K.Data[0] != &k.Data[0] {
			t.Errorf("%s: the matrix was replaced: %v", name, err)
		}
	}
}
