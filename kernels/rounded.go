package kernels

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// mendRounding replaces a matrix that rounding to a few decimal digits has made indefinite, and says so.
// The most negative eigenvalue shows the size of the noise, so all those up to twice that size become
// zero. A matrix more negative than its rounding can explain is left for a later stage to refuse.
func mendRounding(ctx context.Context, gram *schemas.Gram, step *schemas.Step) error {
	k, n := gram.K, gram.K.Rows
	digits, decimals := writtenDigits(k)
	if digits < 3 || digits > 14 || decimals < 1 { // typed by hand, in full precision, or whole numbers
		return nil
	}
	need := job.Need{Task: "checking the rounded matrix", Bytes: 2*job.Doubles(n, n) + factor.EigenBytes(n), Remedy: "save it as npy, with all its digits"}
	if err := job.Admit(ctx, need); err != nil {
		return err
	}
	work := k.Clone()
	for i := range n {
		work.Row(i)[i] *= 1 + float64(n)*0x1p-50 // so that a singular matrix passes
	}
	err := factor.Cholesky(ctx, work)
	if _, indefinite := errors.AsType[*factor.PivotError](err); !indefinite {
		return err
	}
	dense.Copy(work, k)
	values, vectors, err := factor.Eigen(ctx, work)
	if err != nil {
		return err
	}
	// The matrix may have been made in single precision, so six digits at most are trusted.
	noise := -values[n-1]
	if noise <= float64(n)*0x1p-52*values[0] || noise > roundingNorm(k, min(digits, 6), decimals) || values[0] <= 2*noise {
		return nil
	}
	rank := 0
	for ; values[rank] > 2*noise; rank++ {
		simd.Scale(math.Sqrt(values[rank]), vectors.Row(rank))
	}
	root := vectors.View(0, 0, rank, n)
	gram.K = dense.New(n, n)
	dense.MulLower(gram.K, 1, root.T(), root, 0)
	dense.MirrorLower(gram.K)
	step.Sayf("rounded to %d digits, so its eigenvalues below %.2g are set to zero", digits, 2*noise)
	return nil
}

// writtenDigits returns the most significant digits, and the most decimal places, in the first rows of a matrix.
func writtenDigits(k dense.Matrix) (digits, decimals int) {
	for i := range min(k.Rows, 1+10_000/k.Cols) {
		for _, v := range k.Row(i) {
			mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', -1, 64), "e")
			exponent, _ := strconv.Atoi(power)
			n := max(1, len(mantissa)-1)
			digits, decimals = max(digits, n), max(decimals, n-1-exponent)
		}
	}
	return digits, decimals
}

// roundingNorm bounds how far an eigenvalue moves when the entries are rounded to so many
// digits or decimal places, whichever is coarser: by the Frobenius norm of the half steps (Weyl).
func roundingNorm(k dense.Matrix, digits, decimals int) float64 {
	squares := 0.0
	for i := range k.Rows {
		for _, v := range k.Row(i) {
			place := -decimals
			if v != 0 {
				place = max(place, int(math.Floor(math.Log10(math.Abs(v))))+1-digits)
			}
			squares += math.Pow10(2 * place)
		}
	}
	return math.Sqrt(squares) / 2
}
