package dense

import (
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// zeros is make([]float64, n), with huge pages for all but a small matrix. They spare
// it most page faults and address translations.
func zeros(n int) []float64 {
	var data []float64
	if n < 1<<23 {
		data = make([]float64, n)
	} else {
		data = lazyZeros(n)
	}
	if n >= 1<<15 {
		// The advice takes in the heap on either side, as far as the ends of the huge pages that the matrix touches.
		start := uintptr(unsafe.Pointer(&data[0]))
		from, to := start&^(hugePage-1), (start+8*uintptr(n)+hugePage-1)&^(hugePage-1)
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE) // only advice
	}
	return data
}

// lazyZeros leaves the kernel to clear each page for the thread that first touches it. Whenever any part of
// the memory has been used before, make clears all of it on one thread, and before the advice can be given.
// That makes ingest of a wide table 1.4 times as long. A Builder is the way to get heap memory uncleared.
func lazyZeros(n int) []float64 {
	var room strings.Builder
	room.Grow(8 * n)
	room.WriteByte(0)
	data := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.StringData(room.String()))), n)
	head, pages, tail := wholePages(data)
	clear(head)
	clear(tail)
	if unix.Madvise(pages, unix.MADV_DONTNEED) != nil {
		clear(pages)
	}
	return data
}

func wholePages(data []float64) (head, pages, tail []byte) {
	start, size := unsafe.Pointer(&data[0]), os.Getpagesize()
	all := unsafe.Slice((*byte)(start), 8*len(data))
	from := int(-uintptr(start) % uintptr(size))
	to := from + (len(all)-from)/size*size
	return all[:from], all[from:to], all[to:]
}
