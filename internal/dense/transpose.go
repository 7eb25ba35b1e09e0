package dense

import (
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// square is the side of the blocks that are transposed in the first-level cache.
const square = 32

// Transpose sets dst to the transpose of src. They share no entry.
func Transpose(dst, src Matrix) {
	if dst.Rows != src.Cols || dst.Cols != src.Rows {
		panic("dense: shapes do not match")
	}
	parallel.Rows(ceilDiv(dst.Rows, square), square*dst.Cols/4, func(band int) {
		i := band * square
		rows := min(square, dst.Rows-i)
		transposeBand(dst.View(i, 0, rows, dst.Cols), src.View(0, i, src.Rows, rows))
	})
}

// Transposed returns a copy of m's transpose.
func (m Matrix) Transposed() Matrix {
	out := New(m.Cols, m.Rows)
	Transpose(out, m)
	return out
}

// MirrorLower makes m symmetric by copying its lower triangle over the upper.
func MirrorLower(m Matrix) {
	parallel.Rows(ceilDiv(m.Rows, square), square*m.Cols/8, func(band int) {
		start := band * square
		end := min(start+square, m.Rows)
		for i := start; i < end; i++ {
			for j, v := range m.Row(i)[start:i] {
				m.Data[(start+j)*m.Stride+i] = v
			}
		}
		transposeBand(m.View(start, end, end-start, m.Rows-end), m.View(end, start, m.Rows-end, end-start))
	})
}

// transposeBand is Transpose for a dst of few rows.
func transposeBand(dst, src Matrix) {
	for j := 0; j < dst.Cols; j += square {
		simd.Transpose(dst.Data[j:], dst.Stride, src.Data[j*src.Stride:], src.Stride, min(square, dst.Cols-j), dst.Rows)
	}
}
