package holdout

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/mercer"
)

// shuffle is one trial: its training rows in order, and the settings to fit on the first of them.
type shuffle struct {
	Fits
	sample   fits.Sample
	starts   []int // where each group begins in the sample, and last the sample's length
	settings []schemas.Setting
	visit    func(i int, f dense.Matrix)
	waiting  []solution
}

func newShuffle(h Fits, sample fits.Sample, settings []schemas.Setting, visit func(int, dense.Matrix)) *shuffle {
	s := &shuffle{Fits: h, sample: sample, settings: settings, visit: visit}
	for at, row := range sample.Rows {
		if at == 0 || h.GroupOf(row) != h.GroupOf(sample.Rows[at-1]) {
			s.starts = append(s.starts, at)
		}
	}
	s.starts = append(s.starts, len(sample.Rows))
	return s
}

// eigenCost is the time of an eigendecomposition, in Cholesky factorisations with their inverse.
const eigenCost = 12

// fit takes a factor for each ridge, which serves every size, or eigenvectors for each size, which serve every ridge.
func (s *shuffle) fit(ctx context.Context) error {
	all := dense.Sequence(len(s.settings))
	slices.SortStableFunc(all, func(i, j int) int { return s.settings[i].Samples - s.settings[j].Samples })
	ridgeOf, sizeOf := func(i int) float64 { return s.settings[i].Ridge }, func(i int) int { return s.settings[i].Samples }
	cost := func(classes [][]int) (flops float64) {
		for _, class := range classes {
			flops += math.Pow(float64(sizeOf(class[len(class)-1])), 3)
		}
		return flops
	}
	left := all
	if byRidge := partition(all, ridgeOf); cost(byRidge) <= eigenCost*cost(partition(all, sizeOf)) {
		left = nil
		for _, nested := range byRidge {
			singular, err := s.byCholesky(ctx, nested)
			if err != nil {
				return err
			}
			left = append(left, singular...)
		}
	}
	for _, same := range partition(left, sizeOf) {
		if err := s.byEigenvectors(ctx, same); err != nil {
			return err
		}
	}
	return s.flush(ctx)
}

// partition returns the indices that share each key, in the order of the keys.
func partition[K cmp.Ordered](indices []int, key func(int) K) (classes [][]int) {
	byKey := map[K][]int{}
	for _, i := range indices {
		byKey[key(i)] = append(byKey[key(i)], i)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		classes = append(classes, byKey[k])
	}
	return classes
}

// byCholesky fits settings of one ridge and rising size. It returns those whose matrix is singular to rounding.
func (s *shuffle) byCholesky(ctx context.Context, nested []int) (singular []int, err error) {
	top := s.settings[nested[len(nested)-1]]
	u, err := s.K.Square(ctx, s.sample.Rows[:top.Samples])
	if err != nil {
		return nil, err
	}
	traces := make([]float64, u.Rows+1)
	for i := range u.Rows {
		traces[i+1] = traces[i] + math.Abs(u.At(i, i))
		u.Row(i)[i] += top.Ridge
	}
	err = factor.Cholesky(ctx, u)
	if pivot, failed := errors.AsType[*factor.PivotError](err); failed {
		first := slices.IndexFunc(nested, func(i int) bool { return s.settings[i].Samples > pivot.Index })
		if first > 0 {
			singular, err = s.byCholesky(ctx, nested[:first])
			return append(singular, nested[first:]...), err
		}
		return nested, nil
	}
	z := s.sample.Y.View(0, 0, u.Rows, s.Y.Cols).Clone()
	if err == nil {
		dense.SolveLower(u, z)
		err = factor.InvertLower(ctx, u)
	}
	if err != nil {
		return nil, err
	}
	dense.MirrorLower(u)
	parallel.Rows(u.Rows, u.Cols/2, func(i int) { clear(u.Row(i)[:i]) })
	g := s.newInverse(u, z)
	for k, i := range nested {
		size := s.settings[i].Samples
		g.extend(size, size)
		// The trace of G bounds one over the least eigenvalue. Pivots cannot tell: a singular matrix may have no small one.
		if rounding := fits.Precision(size, s.Single) * traces[size]; top.Ridge <= 16*rounding && !(g.trace()*rounding < 0.01) {
			return nested[k:], nil
		}
		if err := s.finish(ctx, i, g); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// byEigenvectors fits settings of one size. Eigenvalues at the level of rounding count as zero, so at ridge 0 the fit is that of least norm.
func (s *shuffle) byEigenvectors(ctx context.Context, same []int) error {
	size := s.settings[same[0]].Samples
	if err := job.Admit(ctx, job.Need{Task: "real fits by eigenvectors", Remedy: "try a larger `Ridge`, or fewer of them",
		Bytes: factor.EigenBytes(size) + job.Doubles(size, size)}); err != nil {
		return err
	}
	k, err := s.K.Square(ctx, s.sample.Rows[:size])
	if err != nil {
		return err
	}
	values, vectors, err := factor.Eigen(ctx, k)
	if err == nil {
		err = mercer.ZeroRounding(values, s.Single)
	}
	if err != nil {
		return err
	}
	rank := slices.Index(append(values, 0), 0)
	y, along := s.sample.Y.View(0, 0, size, s.Y.Cols), dense.New(size, s.Y.Cols)
	dense.Mul(along, 1, vectors, y, 0)
	columns, u, scale := vectors.Transposed(), vectors.View(0, 0, size, rank), make([]float64, rank)
	null := s.newInverse(columns.View(0, rank, size, size-rank), along.View(rank, 0, size-rank, y.Cols))
	null.extend(size, size-rank)
	for _, i := range same {
		z := along.View(0, 0, rank, y.Cols).Clone()
		for mode := range scale {
			scale[mode] = 1 / math.Sqrt(values[mode]+s.settings[i].Ridge)
			simd.Scale(scale[mode], z.Row(mode))
		}
		parallel.Rows(size, rank, func(row int) { floats.MulTo(u.Row(row), scale, columns.Row(row)[:rank]) })
		g := s.newInverse(u, z)
		if g.extend(size, rank); rank < size {
			g.null, g.ridge = null, s.settings[i].Ridge
		}
		if err := s.finish(ctx, i, g); err != nil {
			return err
		}
	}
	return nil
}
