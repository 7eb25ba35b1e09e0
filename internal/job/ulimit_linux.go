package job

import (
	"math"
	"runtime"
	"syscall"
)

// addressSpace returns what "ulimit -v" and "ulimit -d" leave for the heap.
// Go reserves over a gigabyte of addresses for its own tables as it starts.
func addressSpace() float64 {
	const arena = 64 << 20 // the heap grows by so much at a time
	left := math.Inf(1)
	for resource, used := range map[int]string{syscall.RLIMIT_AS: "VmSize", syscall.RLIMIT_DATA: "VmData"} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur == math.MaxUint64 {
			continue
		}
		if taken := procBytes("self/status", used); !math.IsInf(taken, 1) {
			var heap runtime.MemStats
			runtime.ReadMemStats(&heap)
			left = min(left, float64(limit.Cur)-taken+float64(heap.HeapSys)-arena)
		}
	}
	return left
}
