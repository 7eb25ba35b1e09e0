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

// Stack returns the rows of some matrices of one width, in turn. A single matrix is returned as it is.
func Stack(parts ...Matrix) Matrix {
	if len(parts) == 1 {
		return parts[0]
	}
	rows, cols := 0, 0
	for _, part := range parts {
		rows, cols = rows+part.Rows, max(cols, part.Cols)
	}
	all, at := New(rows, cols), 0
	for _, part := range parts {
		Copy(all.View(at, 0, part.Rows, cols), part)
		at += part.Rows
	}
	return all
}

// Sequence returns the numbers of n rows, from 0.
func Sequence(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}
