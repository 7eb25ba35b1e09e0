package parallel

import (
	"math"
	"runtime"
	"sync/atomic"
	"time"
)

// Stage lets one piece of a Pipeline follow the piece before it.
type Stage struct{ before, own *atomic.Int64 }

// Reach tells the next piece how far this one has come.
func (s Stage) Reach(position int) { s.own.Store(int64(position)) }

// Await waits until the piece before has reached the position, or has ended.
// The wait is expected to be shorter than a thread takes to wake.
func (s Stage) Await(position int) {
	reached := func() bool { return s.before.Load() >= int64(position) }
	if reached() || spin(reached) {
		return
	}
	for !reached() {
		time.Sleep(spinTime)
	}
}

// Pipeline is For with pieces that each run a little behind the one before, at
// most depth at once. After an error no more start, and one of the errors is returned.
func Pipeline(n, depth int, do func(i int, stage Stage) error) error {
	positions := make([]struct {
		atomic.Int64
		_ [56]byte // a cache line each
	}, n+1)
	positions[0].Store(math.MaxInt64)
	var failure atomic.Pointer[error]
	spread(n, min(depth, runtime.GOMAXPROCS(0)), true, func(i int) {
		stage := Stage{&positions[i].Int64, &positions[i+1].Int64}
		if failure.Load() == nil {
			if err := do(i, stage); err != nil {
				failure.Store(&err)
			}
		}
		stage.Await(math.MaxInt)
		stage.Reach(math.MaxInt)
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
