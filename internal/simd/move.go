package simd

import (
	"bytes"
	"unsafe"
)

//go:generate go run -C gen ./move -out ../move_amd64.s -stubs ../move_amd64.go -pkg simd

// Prefetch asks for x to be brought into the cache, and does not wait.
func Prefetch(x []float64) {
	if active.prefetch != nil {
		active.prefetch(x)
	}
}

// Bytes returns the memory that holds the values.
func Bytes[T float64 | int64 | bool](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// Identical reports whether x and y have the same bits.
func Identical(x, y []float64) bool { return bytes.Equal(Bytes(x), Bytes(y)) }

// CopyBlock sets dst[i·dstRow + j] = src[i·srcRow + j] for i < rows and j < cols.
func CopyBlock(dst []float64, dstRow int, src []float64, srcRow, rows, cols int) {
	if rows == 0 || cols == 0 {
		return
	}
	_, _ = dst[(rows-1)*dstRow+cols-1], src[(rows-1)*srcRow+cols-1]
	if active.copyBlock != nil && cols%4 == 0 {
		active.copyBlock(&dst[0], dstRow, &src[0], srcRow, rows, cols)
		return
	}
	for i := range rows {
		copy(dst[i*dstRow:][:cols], src[i*srcRow:])
	}
}

// Transpose sets dst[j·dstRow + i] = src[i·srcRow + j] for i < rows and j < cols.
func Transpose(dst []float64, dstRow int, src []float64, srcRow, rows, cols int) {
	if rows == 0 || cols == 0 {
		return
	}
	_, _ = dst[(cols-1)*dstRow+rows-1], src[(rows-1)*srcRow+cols-1]
	var doneRows, doneCols int
	if active.transpose != nil {
		doneRows, doneCols = rows&^3, cols&^3
		active.transpose(&dst[0], dstRow, &src[0], srcRow, doneRows, doneCols)
	}
	for j := doneCols; j < cols; j++ {
		for i := range doneRows {
			dst[j*dstRow+i] = src[i*srcRow+j]
		}
	}
	for i := doneRows; i < rows; i++ {
		for j, v := range src[i*srcRow:][:cols] {
			dst[j*dstRow+i] = v
		}
	}
}
