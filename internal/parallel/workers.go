package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a thread stays awake for more work. A factorisation is
// hundreds of steps, many of them shorter than a sleeping thread takes to wake.
const patience = 200 * time.Microsecond

// loop is one call of For.
type loop struct {
	n          int64
	do         func(i int)
	next, done atomic.Int64
	finished   sync.WaitGroup
}

var (
	idle   atomic.Int64 // workers that are awake and have not been promised a loop
	offers = make(chan *loop, runtime.NumCPU())
)

func spread(n, threads int, do func(i int)) {
	if min(n, threads) <= 1 {
		for i := range n {
			do(i)
		}
		return
	}
	l := &loop{n: int64(n), do: do}
	l.finished.Add(1)
	for range min(n, threads) - 1 {
		if takeIdle() {
			offers <- l
		} else {
			go work(l)
		}
	}
	l.drain()
	spin(func() bool { return l.done.Load() == l.n })
	l.finished.Wait()
}

func (l *loop) drain() {
	var count int64
	for i := l.next.Add(1) - 1; i < l.n; i = l.next.Add(1) - 1 {
		l.do(int(i))
		count++
	}
	if count > 0 && l.done.Add(count) == l.n {
		l.finished.Done()
	}
}

// work helps with a loop, and with those that follow it closely.
func work(l *loop) {
	for {
		l.drain()
		if idle.Load() >= int64(runtime.GOMAXPROCS(0)-1) {
			return
		}
		idle.Add(1)
		l = nil
		offered := func() bool {
			select {
			case l = <-offers:
			default:
			}
			return l != nil
		}
		for !spin(offered) {
			if takeIdle() {
				return
			}
		}
	}
}

func takeIdle() bool {
	for n := idle.Load(); n > 0; n = idle.Load() {
		if idle.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// spin reports whether ready comes true within patience. It gives way to other goroutines.
func spin(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range 256 {
			if ready() {
				return true
			}
		}
	}
	return false
}
