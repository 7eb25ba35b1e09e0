package job

import (
	"math"
	"runtime"
	"runtime/debug"
	"slices"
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
		if taken := 1024 * procFigure("self/status", used); !math.IsInf(taken, 1) {
			var heap runtime.MemStats
			runtime.ReadMemStats(&heap)
			left = min(left, float64(limit.Cur)-taken+float64(heap.HeapSys)-arena-threadsToCome(resource))
		}
	}
	return left
}

// threadsToCome returns the addresses that threads not yet started will take. Where Go links
// the C library, as "go install" does by default, each has a stack of 8 MB and reserves 64 MB for malloc.
func threadsToCome(resource int) float64 {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"}) {
		return 0
	}
	const ownThreads = 5 // the runtime's, and those waiting on files
	threads := max(0, float64(runtime.GOMAXPROCS(0)+ownThreads)-procFigure("self/status", "Threads"))
	if resource == syscall.RLIMIT_DATA {
		return threads * (8 << 20)
	}
	return threads * (72 << 20)
}
