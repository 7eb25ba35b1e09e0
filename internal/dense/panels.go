package dense

import (
	"unsafe"

	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Singles returns n zeros in single precision, in memory like that of New.
func Singles(n int) []float32 { return As[float32](New(1, ceilDiv(n, 2)).Data)[:n] }

// As returns the memory of some doubles as numbers of another type.
func As[T simd.Float | uint16](doubles []float64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(doubles))), 8*len(doubles)/int(unsafe.Sizeof(T(0))))
}

// Panels is the rows of a matrix in single precision, packed for products with each other. It needs simd.HasPanels.
type Panels struct {
	data    []float32
	origin  []float64
	columns []int // those that are packed
}

// NewPanels packs the rows of x − origin, and returns their squared lengths. It leaves out the columns that are 0 throughout.
func NewPanels(x Matrix, origin []float64) (Panels, []float64) {
	spread, p := make([]float64, x.Cols), Panels{origin: origin}
	for i := range x.Rows {
		simd.AddSquaredGaps(spread, x.Row(i), origin)
	}
	for j, s := range spread {
		if s > 0 || j == 0 {
			p.columns = append(p.columns, j)
		}
	}
	return p.Like(x)
}

var sparePanels Spare

// Like is NewPanels for rows that are to be multiplied with those of p.
func (p Panels) Like(x Matrix) (Panels, []float64) {
	const width = simd.PanelWidth
	squares := make([]float64, x.Rows)
	p.data = Singles(roundUp(x.Rows, width) * len(p.columns))
	parallel.For(ceilDiv(x.Rows, width), func(n int) {
		room, release := sparePanels.Borrow(1, 2*width*x.Cols)
		defer release()
		count := min(width, x.Rows-n*width)
		rows, columns := Wrap(count, x.Cols, room.Data), Wrap(x.Cols, count, room.Data[width*x.Cols:])
		for i := range count {
			row := rows.Row(i)
			copy(row, x.Row(n*width+i))
			simd.Axpy(-1, p.origin, row)
			squares[n*width+i] = simd.Dot(row, row)
		}
		simd.Transpose(columns.Data, count, rows.Data, x.Cols, count, x.Cols)
		panel := p.From(n * width).data
		for k, j := range p.columns {
			simd.Convert(panel[k*width:], columns.Row(j))
		}
	})
	return p, squares
}

// Empty reports whether p is the zero value.
func (p Panels) Empty() bool { return p.data == nil }

// From returns the rows from the given one on, which is a multiple of simd.PanelWidth.
func (p Panels) From(row int) Panels {
	p.data = p.data[row*len(p.columns):]
	return p
}

// MulPanels sets entry (i, j) of c to the product of row i of a and row j of b, on this thread.
// Both sides of c are multiples of simd.PanelWidth. It hands each entry to then, once, as MulThen does.
func MulPanels(c Matrix, a, b Panels, then BlockFunc) {
	const width = simd.PanelWidth
	deepest := 384 // longer sums go on in double precision
	if simd.Lanes < 8 {
		deepest = 128 // narrower tiles read each panel again, from the first-level cache
	}
	features := len(a.columns)
	step := ceilDiv(features, ceilDiv(features, deepest))
	for i := 0; i < c.Rows; i += width {
		for from := 0; from < features; from += step {
			first, last := from*width, min(from+step, features)*width
			for j := 0; j < c.Cols; j += width {
				simd.MulPanels(c.Data[i*c.Stride+j:], c.Stride, a.From(i).data[first:last], b.From(j).data[first:last], from > 0)
			}
		}
		then(c.View(i, 0, width, c.Cols), i, 0)
	}
}
