package factor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// halves is a set of the two halves of a block: those where a row is not zero.
type halves uint8

const (
	firstHalf halves = 1 << iota
	secondHalf
	bothHalves = firstHalf | secondHalf
)

// merge diagonalises diag(values) + zzᵀ, and changes the basis of rows to match.
type merge struct {
	values, z []float64
	rho       float64 // |z|²
	rows      dense.Matrix
	split     int      // the first column of the second half
	support   []halves // of each row
	scratch   []float64
	advance   func(multiplications int) error
}

// mergeCols is the number of columns that a merge rewrites at a time.
const mergeCols = 1200

// mergeRows is the number of eigenvectors of the secular equation that a merge
// forms at a time: enough to repay packing the columns that they multiply.
func mergeRows(cols int) int { return max(128, min(512, cols)) }

// mergeScratch returns the scratch that a merge needs for each row.
func mergeScratch(rows, cols int) int { return min(mergeCols, cols) + min(mergeRows(cols), rows) }

func (d *divider) newMerge(from, middle, to int, link float64) *merge {
	n, split := to-from, middle-from
	m := &merge{
		values: d.values[from:to], z: make([]float64, n), rho: 2 * math.Abs(link), support: make([]halves, n),
		scratch: d.scratch.View(from, 0, n, d.scratch.Cols).Data,
		advance: d.advance,
	}
	if n <= 32 { // too quick to report
		m.advance = func(int) error { return nil }
	}
	// z is made of the entries that touch the cut: the first half's last, and the second half's first.
	root := math.Sqrt(math.Abs(link))
	factors, supports, cols := [2]float64{root, math.Copysign(root, link)}, [2]halves{firstHalf, secondHalf}, [2]int{split - 1, split}
	if d.projecting {
		m.rows, supports, cols = d.rows.View(from, 0, n, d.rows.Cols), [2]halves{bothHalves, bothHalves}, [2]int{1, 0}
	} else {
		m.rows, m.split = d.rows.View(from, from, n, n), split
	}
	for i := range n {
		half := min(1, i/split)
		m.z[i], m.support[i] = factors[half]*m.rows.At(i, cols[half]), supports[half]
		if d.projecting { // what is left is the first or last entry of the whole block
			m.rows.Set(i, cols[half], 0)
		}
	}
	return m
}

func (m *merge) run() error {
	kept := m.deflate()
	if err := m.advance(0); err != nil {
		return err
	}
	k := len(kept)
	if k == 0 {
		return nil
	}
	s := solveSecular(pick(m.values, kept), pick(m.z, kept))
	moves := m.vacate(kept)
	for _, move := range moves {
		m.values[move.to] = m.values[move.from]
	}
	for i := range k {
		m.values[i] = s.origins[i] + s.offsets[i]
	}
	if err := m.rewrite(m.rows.View(0, 0, m.rows.Rows, m.split), firstHalf, s, kept, moves); err != nil {
		return err
	}
	return m.rewrite(m.rows.View(0, m.split, m.rows.Rows, m.rows.Cols-m.split), secondHalf, s, kept, moves)
}

// deflate returns the rows that the secular equation must solve for, by
// ascending value. The others are eigenvectors already: their z is negligible,
// or is made so by a rotation with a row of nearly the same value.
func (m *merge) deflate() (kept []int) {
	type rotation struct {
		i, j     int
		cos, sin float64
	}
	var rotations []rotation
	d, z, order := m.values, m.z, ascending(m.values)
	tolerance := 2 * epsilon * max(-d[order[0]], d[order[len(order)-1]], m.rho, 0x1p-30)
	norm := math.Sqrt(m.rho)
	kept = order[:0]
	for _, j := range order {
		if math.Abs(z[j])*norm <= tolerance {
			continue
		}
		if len(kept) > 0 {
			i := kept[len(kept)-1]
			if squares := z[i]*z[i] + z[j]*z[j]; math.Abs((d[j]-d[i])*z[i]*z[j]) <= tolerance*squares {
				length := math.Sqrt(squares)
				cos, sin := z[j]/length, -z[i]/length
				rotations = append(rotations, rotation{i, j, cos, sin})
				shift := (d[j] - d[i]) * sin * sin
				d[i], d[j], z[j] = d[i]+shift, d[j]-shift, length
				m.support[j] |= m.support[i]
				kept = kept[:len(kept)-1]
			}
		}
		kept = append(kept, j)
	}
	if len(rotations) > 0 {
		byColumns(m.rows, func(part dense.Matrix) {
			for _, r := range rotations {
				blas64.Implementation().Drot(part.Cols, part.Row(r.i), 1, part.Row(r.j), 1, r.cos, r.sin)
			}
		})
	}
	return kept
}

type move struct{ from, to int }

// vacate lists the moves of deflated rows that free the first rows for the new eigenvectors.
func (m *merge) vacate(kept []int) (moves []move) {
	if len(kept) == len(m.values) {
		return nil
	}
	isKept := make([]bool, len(m.values))
	for _, i := range kept {
		isKept[i] = true
	}
	free := len(kept)
	for i := range kept {
		if !isKept[i] {
			free += slices.Index(isKept[free:], true)
			moves = append(moves, move{i, free})
			free++
		}
	}
	return moves
}

// rewrite multiplies the kept rows of one half's columns by the eigenvectors of
// s, leaving out the rows that are zero there.
func (m *merge) rewrite(columns dense.Matrix, half halves, s secular, kept []int, moves []move) error {
	if columns.Cols == 0 {
		return nil
	}
	used := make([]int, 0, len(kept))
	for i, row := range kept {
		if m.support[row]&half != 0 {
			used = append(used, i)
		}
	}
	poles, z, batch := pick(s.poles, used), pick(s.z, used), mergeRows(columns.Cols)
	for col := 0; col < columns.Cols; col += mergeCols {
		part := columns.View(0, col, columns.Rows, min(mergeCols, columns.Cols-col))
		old := dense.Wrap(len(used), part.Cols, m.scratch)
		parallel.Rows(old.Rows, old.Cols, func(i int) { copy(old.Row(i), part.Row(kept[used[i]])) })
		parallel.Rows(len(moves), part.Cols, func(i int) { copy(part.Row(moves[i].to), part.Row(moves[i].from)) })
		for row := 0; row < len(kept); row += batch {
			vectors := dense.Wrap(min(batch, len(kept)-row), len(used), m.scratch[len(old.Data):])
			parallel.Rows(vectors.Rows, vectors.Cols, func(i int) {
				simd.PoleTerms(vectors.Row(i), poles, z, s.origins[row+i], s.offsets[row+i], s.scales[row+i])
			})
			dense.Mul(part.View(row, 0, vectors.Rows, part.Cols), 1, vectors, old, 0)
			if err := m.advance(vectors.Rows * old.Rows * old.Cols); err != nil {
				return err
			}
		}
	}
	return nil
}

func pick(values []float64, indices []int) []float64 {
	out := make([]float64, len(indices))
	for i, index := range indices {
		out[i] = values[index]
	}
	return out
}
