package dense

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// zeros is make([]float64, n), with huge pages for all but a small matrix. They spare
// it most page faults and address translations.
func zeros(n int) []float64 {
	data := make([]float64, n)
	if n >= 1<<15 {
		// The advice takes in the heap on either side, as far as the ends of the huge pages that the matrix touches.
		start := uintptr(unsafe.Pointer(&data[0]))
		from, to := start&^(hugePage-1), (start+8*uintptr(n)+hugePage-1)&^(hugePage-1)
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE) // only advice
	}
	return data
}
