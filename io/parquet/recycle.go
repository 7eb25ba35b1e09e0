package parquet

import (
	"fmt"
	"math/bits"
	"runtime/debug"
	"sync"

	"github.com/krr-toolkit/krr/internal/job"
)

// recycler hands one column chunk's page buffers to the next, which speeds up wide files.
type recycler struct {
	// Pool n holds buffers of 2ⁿ bytes. Larger ones are left to the collector.
	pools [23]sync.Pool
}

func (r *recycler) Allocate(size int) []byte {
	class := bits.Len(uint(max(size, 64) - 1))
	if class >= len(r.pools) {
		// The interface has no errors. Unlike running out of memory, a panic can be rescued.
		if size < 0 || uint64(size) > job.Available() {
			panic(fmt.Sprintf("one block of it claims %d bytes, more than there is memory", size))
		}
		if size > 32<<20 {
			debug.FreeOSMemory() // so that this page takes the place of the last
		}
		return make([]byte, size)
	}
	if used, ok := r.pools[class].Get().(*[]byte); ok {
		clear((*used)[:size])
		return (*used)[:size]
	}
	return make([]byte, size, 1<<class)
}

func (r *recycler) Reallocate(size int, old []byte) []byte {
	buffer := r.Allocate(size)
	copy(buffer, old)
	r.Free(old)
	return buffer
}

func (r *recycler) Free(buffer []byte) {
	if class := bits.TrailingZeros(uint(cap(buffer))); class < len(r.pools) && cap(buffer) == 1<<class {
		r.pools[class].Put(&buffer)
	}
}
