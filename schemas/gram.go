package schemas

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Gram is points with the kernel's value on every pair of them.
type Gram struct {
	Points
	K Matrix
	// Single says that K was made in single precision, and is that much less exact.
	Single  bool
	History History
}

// Table lays the gram table out in columns.
func (g Gram) Table() Table {
	k := Lists("k", g.K)
	k.Single = g.Single
	return Table{Columns: append(g.columns(k), Ints("position", Sequence(g.Len()))), History: g.History}
}

// MeanDiagonal returns the mean of K(x, x) under the original training measure: the kernel's scale.
func (g Gram) MeanDiagonal() float64 {
	sum := 0.0
	for i, p := range g.OriginalMeasure() {
		sum += p * g.K.At(i, i)
	}
	return sum
}

// GramFrom reads a valid gram table out of a table, whose data it takes over.
// Where rows were filtered or sorted, "position" brings the columns of K into line.
func GramFrom(t Table) (Gram, error) {
	if err := cmp.Or(t.Validate(), t.expect(KindGram)); err != nil {
		return Gram{}, err
	}
	d := decoder{table: t}
	k, _ := t.Column("k")
	g := Gram{Points: d.points(), K: d.matrix("k"), Single: k.Single, History: t.History}
	position := d.wholes("position")
	if d.err != nil {
		return Gram{}, d.err
	}
	if position != nil {
		var err error
		if g.K, err = align(g.K, position); err != nil {
			return Gram{}, err
		}
	}
	return g, g.Validate()
}

// align keeps, in place, entry position[j] of each row as its entry j.
func align(k Matrix, position []int64) (Matrix, error) {
	for i, at := range position {
		if at < 0 || at >= int64(k.Cols) {
			return k, fmt.Errorf(`row %d: "position" is %d, but "k" has entries 0 to %d`, i+1, at, k.Cols-1)
		}
	}
	if err := checkUnique("position", position); err != nil {
		return k, err
	}
	if !slices.Equal(position, Sequence(k.Rows)) {
		parallel.Rows(k.Rows, k.Cols, func(i int) {
			row := k.Row(i)
			before := slices.Clone(row)
			for j, at := range position {
				row[j] = before[at]
			}
		})
	}
	return k.View(0, 0, k.Rows, k.Rows), nil
}

const realign = `if rows were filtered or sorted, keep the "position" column`

// Validate returns the first thing wrong with the gram table. That K is
// positive semidefinite is left to the stage that factorises it.
func (g Gram) Validate() error {
	if err := g.validateWith("k", g.K); err != nil {
		return err
	}
	if g.K.Rows != g.K.Cols {
		return fmt.Errorf(`the matrix "k" has %d rows of %d entries, so it is not square; %s`, g.K.Rows, g.K.Cols, realign)
	}
	return g.checkSymmetric()
}

// checkSymmetric allows K(i, j) and K(j, i) to differ in the latter half of their digits, on the scale √(Kᵢᵢ Kⱼⱼ).
func (g Gram) checkSymmetric() error {
	const block = 32
	k, tolerance := g.K, 0x1p-26
	if g.Single {
		tolerance = 0x1p-12
	}
	scale := make([]float64, k.Rows)
	for i := range scale {
		scale[i] = math.Sqrt(tolerance * math.Abs(k.At(i, i)))
	}
	return parallel.Try(context.Background(), (k.Rows+block-1)/block, func(b int) error {
		top, bottom := b*block, min(k.Rows, (b+1)*block)
		mirror := dense.New(block, block)
		for left := 0; left < bottom; left += block {
			width := min(block, bottom-left)
			simd.Transpose(mirror.Data, block, k.Data[left*k.Stride+top:], k.Stride, width, bottom-top)
			for i := top; i < bottom; i++ {
				lower, upper := k.Row(i)[left:][:width], mirror.Row(i - top)[:width]
				if simd.Identical(lower, upper) {
					continue
				}
				for n, v := range lower {
					if j := left + n; math.Abs(v-upper[n]) > scale[i]*scale[j] {
						return fmt.Errorf(`the matrix "k" is not symmetric: entry %d of row %d is %g, and entry %d of row %d is %g; %s`,
							i+1, j+1, upper[n], j+1, i+1, v, realign)
					}
				}
			}
		}
		return nil
	})
}
