// Package dense holds the matrix type and its packed, blocked, threaded
// products and triangular solves. No result depends on the thread count.
package dense

// Matrix is a row-major view of float64 values: entry (i, j) is
// Data[i*Stride+j]. Copies share Data. The zero Matrix is empty. The fields are
// those of gonum's blas64.General, so each converts to the other.
type Matrix struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	return Wrap(rows, cols, zeros(rows*cols))
}

// Wrap views data, laid out row after row, as a matrix.
func Wrap(rows, cols int, data []float64) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// FromRows copies rows of one length into a matrix.
func FromRows(rows [][]float64) Matrix {
	if len(rows) == 0 {
		return Matrix{}
	}
	m := New(len(rows), len(rows[0]))
	for i, row := range rows {
		if len(row) != m.Cols {
			panic("dense: rows differ in length")
		}
		copy(m.Row(i), row)
	}
	return m
}

// Empty reports whether m has no entries.
func (m Matrix) Empty() bool { return m.Rows == 0 || m.Cols == 0 }

// At returns entry (i, j).
func (m Matrix) At(i, j int) float64 { return m.Data[i*m.Stride+j] }

// Set sets entry (i, j).
func (m Matrix) Set(i, j int, v float64) { m.Data[i*m.Stride+j] = v }

// Row returns row i, which shares m's data.
func (m Matrix) Row(i int) []float64 {
	if m.Cols == 0 {
		return nil
	}
	start := i * m.Stride
	return m.Data[start : start+m.Cols : start+m.Cols]
}

// View returns the block of the given shape whose first entry is (i, j). It shares m's data.
func (m Matrix) View(i, j, rows, cols int) Matrix {
	if i < 0 || j < 0 || rows < 0 || cols < 0 || i+rows > m.Rows || j+cols > m.Cols {
		panic("dense: view out of range")
	}
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols, Stride: m.Stride}
	}
	start := i*m.Stride + j
	return Matrix{Rows: rows, Cols: cols, Data: m.Data[start : start+(rows-1)*m.Stride+cols], Stride: m.Stride}
}
