package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitGarbage holds garbage to a tenth of the live heap, or 12 MB if that is more, and looks
// again after every collection. By default it may grow as large as the live heap, which here is whole matrices.
func limitGarbage() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*12e6/(live[0].Value.Uint64()+1), 10), 400)))
	runtime.AddCleanup(new(*byte), func(struct{}) { limitGarbage() }, struct{}{})
}
