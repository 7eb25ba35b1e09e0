package parquet

import (
	"context"
	"errors"
	"math/bits"
	"sync"

	"github.com/krr-toolkit/krr/internal/job"
)

// An allocator admits the memory of a reading before it is taken: the library's buffers, whose sizes
// no footer gives, and the columns that they are decoded into. It also recycles the buffers.
type allocator struct {
	ctx context.Context

	mutex          sync.Mutex
	need           job.Need // Bytes is the most admitted so far
	buffers, table float64
	refusal        error

	pools [23]sync.Pool // pool n holds buffers of 2ⁿ bytes; larger ones are left to the collector
}

// begin names a reading, for the message if it is refused.
func (a *allocator) begin(ctx context.Context, task, remedy string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.ctx, a.need.Task, a.need.Remedy = ctx, task, remedy
}

// add counts more bytes, or fewer, in the buffers or the table.
func (a *allocator) add(to *float64, bytes float64) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	need := a.need
	if need.Bytes = a.buffers + a.table + bytes; need.Bytes > a.need.Bytes+1e6 {
		if err := job.Admit(a.ctx, need); err != nil {
			a.refusal = err
			return err
		}
		a.need = need
	}
	*to += bytes
	return nil
}

// reserve admits bytes for decoded columns.
func (a *allocator) reserve(bytes float64) error { return a.add(&a.table, bytes) }

// handOver stops counting the decoded columns, which are now the caller's.
func (a *allocator) handOver() { _ = a.add(&a.table, -a.table) }

// explain returns the refusal, if that is what an error comes of. The library rewords it on the way.
func (a *allocator) explain(err error) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if err != nil && a.refusal != nil {
		return a.refusal
	}
	return err
}

// Allocate panics, for rescue to report, since the library's interface has no errors.
func (a *allocator) Allocate(size int) []byte {
	if size < 0 {
		panic(errors.New("a block has a negative size"))
	}
	class, capacity := bits.Len(uint(max(size, 64)-1)), size
	if class < len(a.pools) {
		capacity = 1 << class
	}
	if err := a.add(&a.buffers, float64(capacity)); err != nil {
		panic(err)
	}
	if class < len(a.pools) {
		if used, ok := a.pools[class].Get().(*[]byte); ok {
			clear((*used)[:size])
			return (*used)[:size]
		}
	}
	return make([]byte, size, capacity)
}

func (a *allocator) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		clear(old[min(size, len(old)):size])
		return old[:size]
	}
	buffer := a.Allocate(size)
	copy(buffer, old)
	a.Free(old)
	return buffer
}

func (a *allocator) Free(buffer []byte) {
	_ = a.add(&a.buffers, -float64(cap(buffer)))
	if class := bits.TrailingZeros(uint(cap(buffer))); class < len(a.pools) && cap(buffer) == 1<<class {
		a.pools[class].Put(&buffer)
	}
}
