package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// expectedHeap stands in for the live heap while that is smaller. The look after a collection
// can come late when every thread is busy, so the limit must tighten before the matrices are made.
var expectedHeap atomic.Uint64

// expectMemory tells the limit on garbage of the most that a stage will need.
func expectMemory(bytes float64) {
	expectedHeap.Store(uint64(min(bytes/4, 1e18)))
	setGarbageLimit()
}

// limitGarbage sets the limit now, and again after every collection.
func limitGarbage() {
	setGarbageLimit()
	runtime.AddCleanup(new(*byte), func(struct{}) { limitGarbage() }, struct{}{})
}

// setGarbageLimit holds garbage to a tenth of the live heap, or 8 MB if that is more.
// By default it may grow as large as the live heap, which here is whole matrices.
func setGarbageLimit() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*8e6/max(live[0].Value.Uint64(), expectedHeap.Load(), 1), 10), 400)))
}
