package solve

import (
	"math"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

func TestEveryStageRefusesAVectorThatIsNotFinite(t *testing.T) {
	x := schemas.MatrixOf([][]float64{{0}, {1}, {3}})
	gram := succeeded(kernels.Gram(t.Context(), schemas.NewDataset(x, x), kernels.Options{}))
	whole := succeeded(Eigen(t.Context(), gram, EigenOptions{}))
	whole.Vector.Set(1, 2, math.Inf(1))
	spectrum := succeeded(schemas.SpectrumFrom(whole.Table()))
	_, curve := Curve(t.Context(), spectrum, CurveOptions{})
	_, plan := Plan(t.Context(), spectrum, PlanOptions{Errors: []float64{1}})
	_, breakdown := Breakdown(t.Context(), spectrum, BreakdownOptions{By: "mode"})
	for _, err := range []error{curve, plan, breakdown} {
		if err == nil || !strings.Contains(err.Error(), `row 2: entry 3 of "vector"`) {
			t.Errorf("got error %v", err)
		}
	}
}

func TestThePartThatNoModeHoldsHasANullMode(t *testing.T) {
	spectrum := schemas.Spectrum{Eigenvalue: []float64{2, 1}, Power: []float64{1, 1}, UntrainedError: 0.25, Exact: true}
	table := succeeded(Breakdown(t.Context(), spectrum, BreakdownOptions{By: "mode", CurveOptions: CurveOptions{Samples: []int{1, 5}}}))
	mode, _ := table.Column("mode")
	bias, _ := table.Column("bias")
	for row, want := range []string{"0", "1", "", "0", "1", ""} {
		if mode.Text(row) != want || want == "" && bias.Floats[row] != 0.25 {
			t.Errorf("row %d has mode %q and bias %v", row, mode.Text(row), bias.Floats[row])
		}
	}
}
