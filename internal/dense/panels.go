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
	data     []float32
	features int
}

// NewPanels packs the rows of x − origin, and returns their squared lengths as rounded.
// It leaves out the columns that are 0 throughout.
func NewPanels(x Matrix, origin []float64) (Panels, []float64) {
	const width = simd.PanelWidth
	spread := make([]float64, x.Cols)
	for i := range x.Rows {
		simd.AddSquaredGaps(spread, x.Row(i), origin)
	}
	var columns []int
	for j, s := range spread {
		if s > 0 {
			columns = append(columns, j)
		}
	}
	p, squares := Panels{features: max(1, len(columns))}, make([]float64, x.Rows)
	p.data = Singles(roundUp(x.Rows, width) * p.features)
	parallel.For(ceilDiv(x.Rows, width), func(n int) {
		panel := p.From(n * width).data
		for i := n * width; i < min(x.Rows, (n+1)*width); i++ {
			row, square := x.Row(i), 0.0
			for k, j := range columns {
				v := float32(row[j] - origin[j])
				panel[k*width+i%width] = v
				square += float64(v) * float64(v)
			}
			squares[i] = square
		}
	})
	return p, squares
}

// Empty reports whether p is the zero value.
func (p Panels) Empty() bool { return p.data == nil }

// From returns the rows from the given one on, which is a multiple of simd.PanelWidth.
func (p Panels) From(row int) Panels { return Panels{p.data[row*p.features:], p.features} }

// MulPanels sets entry (i, j) of c to the product of row i of a and row j of b, on this thread.
// Both sides of c are multiples of simd.PanelWidth. It hands each entry to then, once, as MulThen does.
func MulPanels(c Matrix, a, b Panels, then BlockFunc) {
	const width, deepest = simd.PanelWidth, 384 // longer sums go on in double precision
	step := ceilDiv(a.features, ceilDiv(a.features, deepest))
	for i := 0; i < c.Rows; i += width {
		for from := 0; from < a.features; from += step {
			first, last := from*width, min(from+step, a.features)*width
			for j := 0; j < c.Cols; j += width {
				simd.MulPanels(c.Data[i*c.Stride+j:], c.Stride, a.From(i).data[first:last], b.From(j).data[first:last], from > 0)
			}
		}
		then(c.View(i, 0, width, c.Cols), i, 0)
	}
}
