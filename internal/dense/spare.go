package dense

import "sync"

// Spare keeps scratch matrices of one use between calls, which spares clearing and collecting them. The zero value is ready.
type Spare struct{ pool sync.Pool }

// Borrow returns a matrix of arbitrary content, with rows padded to whole cache lines, and the function that gives it back.
func (s *Spare) Borrow(rows, cols int) (Matrix, func()) {
	stride := roundUp(cols, 8)
	data, _ := s.pool.Get().(*[]float64)
	if data == nil || len(*data) < rows*stride {
		data = new(zeros(rows * stride))
	}
	return Wrap(rows, stride, *data).View(0, 0, rows, cols), func() { s.pool.Put(data) }
}

// Zeros is Borrow for a matrix of zeros.
func (s *Spare) Zeros(rows, cols int) (Matrix, func()) {
	m, release := s.Borrow(rows, cols)
	m.Clear()
	return m, release
}
