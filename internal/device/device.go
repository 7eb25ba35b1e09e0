// Package device lets a context carry a GPU, to which a few whole steps of linear algebra then go.
// A step that fails there is an error, and is never tried again on the CPU.
package device

import (
	"context"
	"fmt"

	"github.com/krr-toolkit/krr/internal/cuda"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
)

// leastRows is the smallest side of a matrix that goes to a GPU. The CPU takes milliseconds over a smaller one.
const leastRows = 1000

// choice is a GPU, or nil for the CPU, and the smallest side that goes to it.
type choice struct {
	gpu   *cuda.GPU
	least int
}

type key struct{}

// unchosen serves a context that carries no choice. Only tests change it.
var unchosen = func() choice { return choice{} }

// With returns a context that carries the named device: cpu or cuda.
func With(ctx context.Context, name string) (context.Context, error) {
	c, err := choice{least: leastRows}, error(nil)
	switch name {
	case "cpu":
	case "cuda":
		c.gpu, err = cuda.Open()
	default:
		err = fmt.Errorf("`Device` is %q; it must be cpu or cuda", name)
	}
	return context.WithValue(job.OrBackground(ctx), key{}, c), err
}

// For returns the GPU that takes a matrix of so many rows, or nil if the CPU does.
func For(ctx context.Context, rows int) *cuda.GPU {
	c, chosen := job.OrBackground(ctx).Value(key{}).(choice)
	if !chosen {
		c = unchosen()
	}
	if rows < c.least {
		return nil
	}
	return c.gpu
}

// Mul sets c = ab. c shares no entry with a or b.
func Mul(ctx context.Context, c dense.Matrix, a, b dense.Operand) error {
	if gpu := forProduct(ctx, c, a); gpu != nil {
		return gpu.Mul(ctx, c, a, b)
	}
	return dense.MulThen(ctx, c, a, b, nil)
}

// MulSymmetric is Mul for a product that is symmetric, and makes it so to the last digit.
func MulSymmetric(ctx context.Context, c dense.Matrix, a, b dense.Operand) (err error) {
	if gpu := forProduct(ctx, c, a); gpu != nil {
		err = gpu.Mul(ctx, c, a, b)
	} else {
		dense.MulLower(c, 1, a, b, 0)
	}
	dense.MirrorLower(c)
	return err
}

// forProduct keeps a product with any short side on the CPU, since moving it would take longer than computing it.
func forProduct(ctx context.Context, c dense.Matrix, a dense.Operand) *cuda.GPU {
	left, _ := dense.Stored(a)
	return For(ctx, min(left.Rows, left.Cols, c.Cols))
}
