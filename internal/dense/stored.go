package dense

// Stored returns the matrix that an operand reads, and whether the operand is its transpose.
func Stored(o Operand) (m Matrix, transposed bool) {
	if m, ok := o.(Matrix); ok {
		return m, false
	}
	f := o.factor()
	return Matrix{Rows: f.cols, Cols: f.rows, Data: f.data, Stride: f.across}, true
}
