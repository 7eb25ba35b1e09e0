package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func onThreads(t *testing.T, test func(t *testing.T)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 2, 9} {
		runtime.GOMAXPROCS(threads)
		t.Run(fmt.Sprint(threads, " threads"), test)
	}
}

func TestNestedLoopsVisitEachIndexOnce(t *testing.T) {
	onThreads(t, func(t *testing.T) {
		for n := range 40 {
			visits := make([]int, n*n)
			For(n, func(i int) { Rows(n, grain/3, func(j int) { visits[i*n+j]++ }) })
			for i, count := range visits {
				if count != 1 {
					t.Fatalf("index %d of %d had %d visits", i, n*n, count)
				}
			}
		}
	})
}

// Each piece waits for all the others, so a loop ends only if every thread that it asked for comes.
func TestEveryLoopGetsItsThreads(t *testing.T) {
	onThreads(t, func(*testing.T) {
		threads := runtime.GOMAXPROCS(0)
		for round := range 50 {
			var all sync.WaitGroup
			all.Add(threads)
			For(threads, func(int) {
				all.Done()
				all.Wait()
			})
			time.Sleep(time.Duration(round) * spinTime / 25) // around the time when workers leave
		}
	})
}

func TestWorkersLeaveWhenThereIsNoWork(t *testing.T) {
	before := runtime.NumGoroutine()
	For(100, func(int) {})
	for start := time.Now(); runtime.NumGoroutine() > before || idle.Load() != 0; time.Sleep(spinTime) {
		if time.Since(start) > time.Minute {
			t.Fatal("a worker is still running")
		}
	}
}

func TestTryReturnsTheFirstError(t *testing.T) {
	onThreads(t, func(t *testing.T) {
		err := Try(t.Context(), 100, func(i int) error {
			if i >= 30 {
				return fmt.Errorf("piece %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "piece 30" {
			t.Errorf("got %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := Try(ctx, 3, func(int) error { return errors.New("ran") }); !errors.Is(err, context.Canceled) {
			t.Errorf("after cancellation: got %v", err)
		}
	})
}

func TestPipelineKeepsItsOrder(t *testing.T) {
	onThreads(t, func(t *testing.T) {
		last := make([]int, 20) // how many pieces have passed each position
		err := Pipeline(50, 4, func(i int, stage Stage) error {
			for position := range last {
				stage.Await(position + 1)
				if last[position] != i {
					return fmt.Errorf("piece %d came after %d others", i, last[position])
				}
				last[position]++
				stage.Reach(position + 1)
			}
			return nil
		})
		if err != nil || last[19] != 50 {
			t.Errorf("error %v, counts %v", err, last)
		}
	})
}

func TestPipelineStopsAtAnError(t *testing.T) {
	onThreads(t, func(t *testing.T) {
		var started atomic.Int64
		failure := errors.New("failure")
		err := Pipeline(1000, 4, func(i int, stage Stage) error {
			started.Add(1)
			stage.Await(1)
			if i == 5 {
				return failure
			}
			return nil
		})
		if !errors.Is(err, failure) || started.Load() > 10 {
			t.Errorf("got %v after %d pieces", err, started.Load())
		}
	})
}
