package solve_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

func gramOfRows(k [][]float64, y ...float64) schemas.Gram {
	return schemas.Gram{K: schemas.MatrixOf(k), Points: schemas.Points{ID: schemas.Sequence(len(k)), Y: dense.Wrap(len(y), min(len(y), 1), y)}}
}

// rankFiveGram is a linear kernel on 300 points in five dimensions.
func rankFiveGram(target func(x []float64) float64) schemas.Gram {
	rng := rand.New(rand.NewPCG(1, 0))
	x, k, y := dense.New(300, 5), dense.New(300, 300), dense.New(300, 1)
	for i := range x.Data {
		x.Data[i] = rng.NormFloat64()
	}
	for i := range y.Data {
		y.Data[i] = target(x.Row(i))
	}
	dense.Mul(k, 0.2, x, x.T(), 0)
	return schemas.Gram{K: k, Points: schemas.Points{ID: schemas.Sequence(300), Y: y}}
}

func egOf(t *testing.T, gram schemas.Gram, ridge float64, samples ...int) []float64 {
	t.Helper()
	spectrum := orFail(solve.Eigen(t.Context(), gram, solve.EigenOptions{}))(t)
	curve := orFail(solve.Curve(t.Context(), spectrum, solve.CurveOptions{Samples: samples, Ridges: []float64{ridge}}))(t)
	return numbersOf(t, curve.Table(), "eg")
}

func wantRefusal(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got error %v, want one that says %q", err, cause)
	}
}

func TestEigenRefusesWhatIsNoKernel(t *testing.T) {
	negative := gramOfRows([][]float64{{1, 0}, {0, 1}}, 1, 2)
	negative.TrainWeight = []float64{1, -1}
	for cause, gram := range map[string]schemas.Gram{
		"eigenvalue -1,":          gramOfRows([][]float64{{1, 2}, {2, 1}}, 1, 2),
		"not symmetric":           gramOfRows([][]float64{{1, 0.5}, {0.4, 1}}, 1, 2),
		"not square":              gramOfRows([][]float64{{1, 0, 0}, {0, 1, 0}}, 1, 2),
		`row 2: entry 1 of "k"`:   gramOfRows([][]float64{{1, 0}, {math.NaN(), 1}}, 1, 2),
		`row 1: entry 1 of "y"`:   gramOfRows([][]float64{{1}}, math.Inf(1)),
		`row 2: "train_weight"`:   negative,
		"overflow double precisi": gramOfRows([][]float64{{1}}, 1e200),
	} {
		for _, valuesOnly := range []bool{false, true} {
			_, err := solve.Eigen(t.Context(), gram, solve.EigenOptions{ValuesOnly: valuesOnly})
			wantRefusal(t, err, cause)
		}
	}
}

func TestEigenLeavesItsInputAlone(t *testing.T) {
	gram := rankFiveGram(func(x []float64) float64 { return x[0] })
	before := slices.Clone(gram.K.Data)
	orFail(solve.Eigen(t.Context(), gram, solve.EigenOptions{}))(t)
	if !slices.Equal(gram.K.Data, before) {
		t.Error("K changed")
	}
}

func TestEigenRefusesWhatDoesNotFit(t *testing.T) {
	ctx := solve.WithMonitor(t.Context(), solve.Monitor{MaxMemory: 1e6})
	_, err := solve.Eigen(ctx, rankFiveGram(func([]float64) float64 { return 1 }), solve.EigenOptions{})
	wantRefusal(t, err, "1.0 MB is allowed; try `Subsample`")
}

// Only the mean, 0, can be learned, so the bias is 1 and γ = 1/P.
func TestIdenticalRowsWithOpposedLabels(t *testing.T) {
	ones := []float64{1, 1, 1, 1}
	got := egOf(t, gramOfRows([][]float64{ones, ones, ones, ones}, 1, -1, 1, -1), 0, 1, 2, 4, 100)
	wantClose(t, "eg", got, math.Inf(1), 2, 4.0/3, 100.0/99)
}

func TestRoundingModesAreNotLearned(t *testing.T) {
	gram := rankFiveGram(func(x []float64) float64 { return x[0] + x[1]*x[2] })
	ridgeless := egOf(t, gram, 0, 100)
	wantClose(t, "eg at ridge 1e-8", egOf(t, gram, 1e-8, 100), ridgeless...)

	gram.Single = true
	for i, v := range gram.K.Data {
		gram.K.Data[i] = float64(float32(v))
	}
	if got := egOf(t, gram, 0, 100)[0]; !(math.Abs(got/ridgeless[0]-1) <= 1e-6) {
		t.Errorf("eg is %g in single precision and %g in double", got, ridgeless[0])
	}
	gram.Single = false
	_, err := solve.Eigen(t.Context(), gram, solve.EigenOptions{})
	wantRefusal(t, err, "float32")
}

// K = 11ᵀ + δI has M − 1 eigenvalues δ, far above single-precision rounding but below M·ε·s_max.
func TestSinglePrecisionKeepsSmallRealModes(t *testing.T) {
	const size, delta = 300, 0x1p-9
	gram := schemas.Gram{K: dense.Wrap(size, size, slices.Repeat([]float64{1}, size*size)), Single: true, Points: schemas.Points{ID: schemas.Sequence(size)}}
	for i := range size {
		gram.K.Set(i, i, 1+delta)
	}
	spectrum := orFail(solve.Eigen(t.Context(), gram, solve.EigenOptions{ValuesOnly: true}))(t)
	wantClose(t, "last eigenvalue", spectrum.Eigenvalue[size-1:], delta/size)
}

// Below the rank eg is positive; from the rank on, a target in the kernel's span is learned whole.
func TestTargetInTheSpanHasNoPeak(t *testing.T) {
	got := egOf(t, rankFiveGram(func(x []float64) float64 { return x[0] - x[3] }), 0, 4, 5, 6)
	if !(got[0] > 0.1) {
		t.Errorf("eg below the rank is %g", got[0])
	}
	wantClose(t, "eg from the rank on", got[1:], 0, 0)
}

func TestCurveNeedsTargets(t *testing.T) {
	spectrum := orFail(solve.Eigen(t.Context(), gramOfRows([][]float64{{2, 1}, {1, 2}}), solve.EigenOptions{}))(t)
	wantClose(t, "eigenvalues", spectrum.Eigenvalue, 1.5, 0.5)
	_, err := solve.Curve(t.Context(), spectrum, solve.CurveOptions{})
	wantRefusal(t, err, "no targets")
}
