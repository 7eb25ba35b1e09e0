package schemas

import (
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
)

// Matrix is a row-major matrix: entry (i, j) is Data[i*Stride+j]. It converts to and
// from gonum's blas64.General. Every stage refuses one whose fields do not fit together.
type Matrix = dense.Matrix

// NewMatrix views data, laid out row after row, as a matrix.
func NewMatrix(rows, cols int, data []float64) (Matrix, error) {
	m := Matrix{Rows: rows, Cols: cols, Data: data, Stride: cols}
	if CheckMatrix(m) != nil || len(data) != rows*cols {
		return Matrix{}, fmt.Errorf("%d numbers do not make a matrix of %d rows and %d columns", len(data), rows, cols)
	}
	return m, nil
}

// MatrixOf copies rows into a matrix. If they differ in length, every stage refuses the matrix and says so.
func MatrixOf(rows [][]float64) Matrix {
	if slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != len(rows[0]) }) {
		return Matrix{Rows: len(rows), Cols: max(1, len(rows[0])), Stride: raggedStride}
	}
	return dense.FromRows(rows)
}

// raggedStride marks the result of MatrixOf on rows of several lengths.
const raggedStride = -1

// CheckMatrix returns an error unless Data holds exactly the rows that the other fields describe.
func CheckMatrix(m Matrix) error {
	switch {
	case m.Stride == raggedStride && m.Data == nil:
		return fmt.Errorf("its %d rows differ in length", m.Rows)
	case m.Rows < 0 || m.Cols < 0:
		return fmt.Errorf("it has %d rows and %d columns", m.Rows, m.Cols)
	case m.Empty():
		return nil
	case m.Stride < m.Cols:
		return fmt.Errorf("its Stride is %d, less than its %d columns; make it with schemas.NewMatrix", m.Stride, m.Cols)
	case len(m.Data) < m.Cols || (len(m.Data)-m.Cols)/m.Stride != m.Rows-1 || len(m.Data) > m.Rows*m.Stride:
		return fmt.Errorf("its Data has the length %d, which does not fit %d rows of %d columns with Stride %d", len(m.Data), m.Rows, m.Cols, m.Stride)
	}
	return nil
}

func checkShape(name string, m Matrix) error {
	if err := CheckMatrix(m); err != nil {
		return fmt.Errorf("the matrix %q: %w", name, err)
	}
	return nil
}
