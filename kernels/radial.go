package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// radial is the kernels that depend on distance alone.
type radial struct {
	name      string
	bandwidth float64
	// multiple is that of the median which the bandwidth was asked to be, or 0.
	multiple, median float64
}

func newRadial(o Options, median func(l1 bool) (float64, error)) (radial, error) {
	r := radial{name: o.name(), bandwidth: o.Bandwidth.Value}
	switch {
	case o.Gamma != nil && r.name == "rbf":
		r.bandwidth = math.Sqrt(0.5 / *o.Gamma)
	case o.Gamma != nil:
		r.bandwidth = 1 / *o.Gamma
	case o.Bandwidth.OfMedian || r.bandwidth == 0:
		var err error
		if r.median, err = median(r.name == "laplace-l1"); err != nil {
			return r, err
		}
		r.multiple = cmp.Or(o.Bandwidth.Value, 1)
		r.bandwidth = r.multiple * cmp.Or(r.median, 1)
	}
	if square := r.bandwidth * r.bandwidth; square < smallestSquare || overflows(square) {
		return r, fmt.Errorf("a bandwidth of %g is too extreme to compute with; choose another, or rescale the features", r.bandwidth)
	}
	return r, nil
}

func (r radial) record(step *schemas.Step) string {
	step.Set("bandwidth", r.bandwidth)
	words := fmt.Sprintf(", bandwidth %.6g", r.bandwidth)
	switch {
	case r.multiple == 0:
		return words
	case r.median == 0:
		step.Warnf("no two training rows differ, so there is no median distance and 1 stands in for it")
		return words
	case r.multiple == 1:
		return words + " (the median distance)"
	}
	return fmt.Sprintf("%s (%g times the median distance)", words, r.multiple)
}

func (r radial) fill(ctx context.Context, p pairs) error {
	if r.name == "laplace-l1" {
		return p.sums(ctx, simd.AbsoluteTile, func(run []float64, _, _ int) { r.profile(run) })
	}
	return p.squaredDistances(ctx, func(run []float64, _, _ int) {
		if r.name != "rbf" {
			simd.Sqrt(run)
		}
		r.profile(run)
	})
}

// OfDistances sets each entry of dst to a radial kernel's value at the same entry of distances, which may be dst.
// So one call of [Distances], or [DistancesL1] for laplace-l1, serves every radial kernel and bandwidth.
func (k Kernel) OfDistances(ctx context.Context, dst, distances schemas.Matrix) error {
	r, ok := k.form.(radial)
	if !ok {
		return fmt.Errorf("the kernel %q is not a function of distance", k.Name())
	}
	if schemas.CheckMatrix(dst) != nil || schemas.CheckMatrix(distances) != nil || dst.Rows != distances.Rows || dst.Cols != distances.Cols {
		return errors.New("the distances and the kernel's values need well-formed matrices of one shape")
	}
	return parallel.TryRows(job.OrBackground(ctx), dst.Rows, dst.Cols, func(i int) {
		copy(dst.Row(i), distances.Row(i))
		for run := range slices.Chunk(dst.Row(i), maxRun) {
			if r.name == "rbf" {
				simd.Multiply(1, run, run)
			}
			r.profile(run)
		}
	})
}

// profile turns a run of distances, squared for rbf, into the kernel's values.
func (r radial) profile(run []float64) {
	rate := -1 / r.bandwidth
	switch r.name {
	case "rbf":
		decay(-rate*rate/2, run)
	case "matern32":
		matern(math.Sqrt(3)*rate, 0, run)
	case "matern52":
		matern(math.Sqrt(5)*rate, 1.0/3, run)
	default:
		decay(rate, run)
	}
}

// decay sets each x to exp(rate·x).
func decay(rate float64, run []float64) {
	simd.Scale(rate, run)
	simd.Exp(run)
}

// matern sets each r to (1 + z + quadratic·z²) exp(−z), with z = −rate·r.
func matern(rate, quadratic float64, run []float64) {
	space := scratches.Get().(*scratch)
	defer scratches.Put(space)
	simd.Scale(rate, run) // −z
	factor := space[0][:len(run)]
	simd.Affine(factor, quadratic, run, -1)
	simd.Multiply(1, run, factor)
	simd.Affine(factor, 1, factor, 1)
	simd.Exp(run)
	simd.Multiply(1, factor, run)
}

// scratch is room for a few runs.
type scratch [5][maxRun]float64

var scratches = sync.Pool{New: func() any { return new(scratch) }}
