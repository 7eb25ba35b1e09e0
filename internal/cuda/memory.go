package cuda

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// step is one turn on the GPU. After its first error, or once its context ends, its methods do nothing.
type step struct {
	*GPU
	ctx        context.Context
	err        error
	held       []address
	used, room float64 // bytes: those held, and those that were free at the start
}

func (s *step) ok() bool { return s.err == nil && s.ctx.Err() == nil }

func (s *step) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// reserve finds the free memory, and fails if it is under the bytes given.
func (s *step) reserve(bytes float64) {
	s.room, s.err = freeBytes()
	s.fit(bytes)
}

func (s *step) fit(bytes float64) {
	if bytes > s.room {
		s.fail(fmt.Errorf("it needs %s of GPU memory and %s is free", humanize.SIWithDigits(bytes, 1, "B"), humanize.SIWithDigits(s.room, 1, "B")))
	}
}

func (s *step) allocate(bytes uintptr) (p address) {
	s.used += float64(bytes)
	if s.fit(s.used); s.ok() {
		if s.err = check(&malloc, malloc(&p, max(bytes, 8))); s.err == nil {
			s.held = append(s.held, p)
		}
	}
	return p
}

// matrix is a row-major matrix on the GPU, with no padding.
type matrix struct {
	at         address
	rows, cols int
}

func (s *step) newMatrix(rows, cols int) matrix {
	return matrix{s.allocate(8 * uintptr(rows) * uintptr(cols)), rows, cols}
}

// upload sets each row of m to what fill leaves in it.
func (s *step) upload(m matrix, fill func(i int, row []float64)) {
	s.eachBand(m, func(first int, band dense.Matrix, at address) {
		parallel.Rows(band.Rows, band.Cols, func(i int) { fill(first+i, band.Row(i)) })
		s.err = check(&copyIn, copyIn(at, unsafe.Pointer(&band.Data[0]), 8*uintptr(len(band.Data)), toDevice))
	})
}

// download waits for the GPU, and shows take each row of m.
func (s *step) download(m matrix, take func(i int, row []float64)) {
	s.eachBand(m, func(first int, band dense.Matrix, at address) {
		if s.err = check(&copyOut, copyOut(unsafe.Pointer(&band.Data[0]), at, 8*uintptr(len(band.Data)), toHost)); s.err == nil {
			parallel.Rows(band.Rows, band.Cols, func(i int) { take(first+i, band.Row(i)) })
		}
	})
}

// eachBand passes m through the staging buffer, which lets the host's matrix have any stride, and keep its upper triangle.
func (s *step) eachBand(m matrix, move func(first int, band dense.Matrix, at address)) {
	height := max(1, stagingSize/m.cols)
	if len(s.staging) < height*m.cols {
		s.staging = make([]float64, max(stagingSize, m.cols))
	}
	for first := 0; first < m.rows && s.ok(); first += height {
		move(first, dense.Wrap(min(height, m.rows-first), m.cols, s.staging), m.at+8*uintptr(first)*uintptr(m.cols))
	}
}

// put returns a copy of a on the GPU.
func (s *step) put(a dense.Matrix) matrix {
	m := s.newMatrix(a.Rows, a.Cols)
	s.upload(m, func(i int, row []float64) { copy(row, a.Row(i)) })
	return m
}

// putLower sets m to a's lower triangle, with zeros above.
func (s *step) putLower(m matrix, a dense.Matrix) {
	s.upload(m, func(i int, row []float64) { clear(row[copy(row, a.Row(i)[:i+1]):]) })
}

// getLower sets a's lower triangle to m's.
func (s *step) getLower(a dense.Matrix, m matrix) {
	s.download(m, func(i int, row []float64) { copy(a.Row(i), row[:i+1]) })
}
