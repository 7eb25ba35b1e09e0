package dense

import "github.com/krr-toolkit/krr/internal/parallel"

// Clone returns a copy of m with no padding between rows.
func (m Matrix) Clone() Matrix {
	out := New(m.Rows, m.Cols)
	Copy(out, m)
	return out
}

// Copy sets dst to src, which has the same shape.
func Copy(dst, src Matrix) {
	parallel.Rows(src.Rows, src.Cols, func(i int) { copy(dst.Row(i), src.Row(i)) })
}

// Clear sets m to zeros.
func (m Matrix) Clear() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Take returns a copy of the given rows and columns of m, in the given order.
// A nil list takes them all.
func (m Matrix) Take(rows, cols []int) Matrix {
	out := New(countOr(rows, m.Rows), countOr(cols, m.Cols))
	parallel.Rows(out.Rows, out.Cols, func(i int) {
		from := i
		if rows != nil {
			from = rows[i]
		}
		dst, src := out.Row(i), m.Row(from)
		if cols == nil {
			copy(dst, src)
		}
		for j, col := range cols {
			dst[j] = src[col]
		}
	})
	return out
}

func countOr(indices []int, all int) int {
	if indices == nil {
		return all
	}
	return len(indices)
}
