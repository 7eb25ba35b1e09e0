package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// Squared lengths and kernel values stay within these, so that later stages can square them again.
const smallestSquare, largestSquare = 1e-150, 1e150

// points is rows of features with their squared lengths.
type points struct {
	dense.Matrix
	squares []float64
	first   int // the first row's number in the whole, for messages
	// panels holds the rows in single precision, if their products may be taken so. For distances
	// they are centred first, and centred holds the squared lengths that result.
	panels  dense.Panels
	centred []float64
}

// part returns count rows from the given one on.
func (p points) part(from, count int) points {
	part := points{Matrix: p.View(from, 0, count, p.Cols), squares: p.squares[from:][:count], first: p.first + from}
	if !p.panels.Empty() && from%simd.PanelWidth == 0 && count%simd.PanelWidth == 0 {
		part.panels, part.centred = p.panels.From(from), p.centred[from:][:count]
	}
	return part
}

// newPoints refuses features whose squares would overflow, or all underflow.
func newPoints(x dense.Matrix) (points, error) {
	const remedy = "rescale the features, as \"krr ingest `Scale` standard\" does"
	p := points{Matrix: x, squares: make([]float64, x.Rows)}
	parallel.Rows(x.Rows, x.Cols, func(i int) { p.squares[i] = simd.Dot(x.Row(i), x.Row(i)) })
	if i := slices.IndexFunc(p.squares, overflows); i >= 0 {
		if slices.ContainsFunc(x.Row(i), math.IsNaN) {
			return p, fmt.Errorf("row %d: a feature is NaN", i+1)
		}
		return p, fmt.Errorf("row %d: the features are so large that the kernel would overflow; %s", i+1, remedy)
	}
	if x.Rows == 0 || slices.Max(p.squares) >= smallestSquare {
		return p, nil
	}
	for i := range x.Rows {
		if slices.ContainsFunc(x.Row(i), func(v float64) bool { return v != 0 }) {
			return p, errors.New("the features are all so small that the kernel would underflow; " + remedy)
		}
	}
	return p, nil
}

func overflows(v float64) bool { return !(v <= largestSquare) }

// pairs is the work of filling out, whose entry (i, j) belongs to row i of a and row j of b.
type pairs struct {
	a, b points
	out  dense.Matrix
	// symmetric says that b is a, so the lower triangle is computed and mirrored.
	symmetric bool
	// serial says that out is one tile of many, to be filled on this thread.
	serial bool
}

func newPairs(a, b dense.Matrix, symmetric bool) (p pairs, err error) {
	if err := cmp.Or(checkFeatures(a), checkFeatures(b)); err != nil {
		return p, err
	}
	if a.Cols != b.Cols && a.Rows > 0 && b.Rows > 0 {
		return p, fmt.Errorf("one set of points has %d features and the other has %d", a.Cols, b.Cols)
	}
	p.symmetric = symmetric
	p.a, p.b, err = both(symmetric, a, b, newPoints)
	return p, err
}

// evaluate returns the matrix that fill makes of the rows of a and b.
func evaluate(ctx context.Context, fill func(context.Context, pairs) error, a, b dense.Matrix, symmetric bool) (dense.Matrix, error) {
	p, err := newPairs(a, b, symmetric)
	if err != nil {
		return dense.Matrix{}, err
	}
	if p.out = dense.New(a.Rows, b.Rows); p.out.Empty() {
		return p.out, nil
	}
	if err := fill(job.OrBackground(ctx), p); err != nil {
		return dense.Matrix{}, err
	}
	return p.out, nil
}

func checkFeatures(x dense.Matrix) error {
	if err := schemas.CheckMatrix(x); err != nil {
		return fmt.Errorf("the matrix of features: %w", err)
	}
	if x.Rows > 0 && x.Cols == 0 {
		return errors.New("the points have no features")
	}
	return nil
}

// both prepares the two sides, and does so once when they are the same.
func both[From, To any](same bool, a, b From, prepare func(From) (To, error)) (left, right To, err error) {
	if left, err = prepare(a); err != nil || same {
		return left, left, err
	}
	right, err = prepare(b)
	return left, right, err
}

// finish rewrites a run of entries of row i that starts at column j, while they are in cache.
type finish func(run []float64, i, j int)

// maxRun bounds the length of a run, and so the scratch space that finishing it takes.
const maxRun = 256

// products hands x·x′ for every pair to then.
func (p pairs) products(ctx context.Context, then finish) error {
	if p.single() {
		dense.MulPanels(p.out, p.a.panels, p.b.panels, p.byRuns(ctx, then))
		return nil
	}
	return p.sums(ctx, simd.Tile, then)
}

func (p pairs) single() bool {
	return !p.a.panels.Empty() && !p.b.panels.Empty()
}

// sums hands then, for every pair, the sum over the features of what the tile computes.
func (p pairs) sums(ctx context.Context, tile func(cols int) simd.TileFunc, then finish) error {
	if p.serial {
		dense.PairSerial(p.out, p.a.Matrix, p.b.T(), 0, tile, p.byRuns(ctx, then))
		return nil
	}
	err := dense.PairThen(ctx, p.out, p.a.Matrix, p.b.T(), p.symmetric, tile, p.byRuns(ctx, then))
	if p.symmetric && err == nil {
		dense.MirrorLower(p.out)
	}
	return err
}

// byRuns cuts blocks into runs, and reports the progress.
func (p pairs) byRuns(ctx context.Context, then finish) dense.BlockFunc {
	var done atomic.Int64
	total := float64(p.out.Rows) * float64(p.out.Cols)
	if p.symmetric {
		total = (total + float64(p.out.Rows)) / 2
	}
	return func(block dense.Matrix, row, col int) {
		entries := 0
		for i := range block.Rows {
			values := block.Row(i)
			if p.symmetric {
				values = values[:max(0, min(len(values), row+i+1-col))]
			}
			for j := 0; j < len(values); j += maxRun {
				then(values[j:min(len(values), j+maxRun)], row+i, col+j)
			}
			entries += len(values)
		}
		if !p.serial {
			_ = job.Progress(ctx, "kernel", float64(done.Add(int64(entries)))/total) // the product stops itself
		}
	}
}
