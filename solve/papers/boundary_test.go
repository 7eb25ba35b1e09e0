package papers_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/krr-toolkit/krr/solve/papers"
)

// x² is Gamma((1+χ)/2), and the other coordinates are uniform on a sphere.
func TestBoundaryDrawsHaveTheModelsMoments(t *testing.T) {
	const rows = 20_000
	data, err := papers.Boundary{Dim: 3, Chi: 2}.Draw(t.Context(), papers.Sample{Rows: rows})
	if err != nil || data.X.Cols != 4 || !data.HasClasses() {
		t.Fatalf("got %d coordinates and error %v", data.X.Cols, err)
	}
	got := make([]float64, 4)
	for i := range rows {
		x := data.X.Row(i)
		floats.AddScaled(got, 1.0/rows, []float64{x[0], x[0] * x[0], x[1], x[3] * x[3]})
		if x[0]*data.Y.At(i, 0) <= 0 || !(math.Abs(floats.Norm(x[1:], 2)-1) <= 1e-15) {
			t.Fatalf("point %v with target %g is not on the cylinder, or in the wrong class", x, data.Y.At(i, 0))
		}
	}
	if want := []float64{0, 1.5, 0, 1.0 / 3}; !floats.EqualApprox(got, want, 0.025) {
		t.Errorf("got moments %v, want %v", got, want)
	}
}

func TestBoundaryGridIntegratesADivergingTarget(t *testing.T) {
	grid, err := papers.Boundary{Chi: 1, Xi: 0.9}.Grid(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float64, 3)
	for i, weight := range grid.TrainWeight {
		x, y := grid.X.Data[i], grid.Y.Data[i]
		floats.AddScaled(got, weight, []float64{1, x * x, y * y})
	}
	if want := []float64{1, 1, math.Gamma(0.1)}; !floats.EqualApprox(got, want, 1e-3) {
		t.Errorf("got moments %v, want %v", got, want)
	}
}

func TestBoundaryDistanceInvertsTheDistribution(t *testing.T) {
	for _, chi := range []float64{0, 1, 20} {
		for _, share := range []float64{1e-30, 1e-9, 0.3, 1 - 1e-9} {
			x := papers.Boundary{Chi: chi}.Distance(share)
			if got := mathext.GammaIncReg((1+chi)/2, x*x); !(math.Abs(got/share-1) <= 1e-11) {
				t.Errorf("χ = %g: a share of %g lies within %g, want %g", chi, got, x, share)
			}
		}
	}
}

func TestBoundaryNamesItsLimits(t *testing.T) {
	for cause, model := range map[string]papers.Boundary{
		"below (chi + 1)/2 = 0.5": {Xi: 0.5}, "from 0 to 20": {Chi: -1}, "at least 1": {Dim: -1}, "must be 0": {Dim: 2, Xi: 0.1},
	} {
		if _, err := model.Draw(t.Context(), papers.Sample{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got error %v, want one that says %q", err, cause)
		}
	}
}
