package dense

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares a large matrix most of its page faults and address
// translations. It is only advice, so a refusal does not matter.
func preferHugePages(data []float64) {
	if len(data) >= 1<<19 {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 8*len(data)), unix.MADV_HUGEPAGE)
	}
}
