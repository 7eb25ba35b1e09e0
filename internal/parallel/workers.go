package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long a thread stays awake for more work. A factorisation is
// hundreds of steps, many of them shorter than a sleeping thread takes to wake.
const spinTime = 200 * time.Microsecond

// loop is one call of For.
type loop struct {
	n        int64
	do       func(i int)
	shares   []share
	done     atomic.Int64
	joined   atomic.Int64 // helpers so far
	wanted   int          // helpers that may yet join; the queue's lock guards it
	finished sync.WaitGroup
}

// A share is a run of a loop's pieces, on which one thread starts. The caller's is always the first,
// so that loop after loop over one matrix finds the same rows in the same thread's cache.
type share struct {
	next atomic.Int64
	end  int64
	_    [48]byte // a cache line each
}

// queue lists the loops that want helpers. Threads that are awake look here, and not at
// the scheduler's queues: one that spins is never given a goroutine queued behind a busy thread.
var queue struct {
	sync.Mutex
	loops  []*loop
	wanted atomic.Int64 // by them all
}

var idle atomic.Int64 // workers that are awake, and looking for a loop

// spread runs the pieces on so many threads. Only if inOrder do they start in order.
func spread(n, threads int, inOrder bool, do func(i int)) {
	if min(n, threads) <= 1 {
		for i := range n {
			do(i)
		}
		return
	}
	helpers := min(n, threads) - 1
	shares := helpers + 1
	if inOrder {
		shares = 1
	}
	l := &loop{n: int64(n), do: do, shares: make([]share, shares), wanted: helpers}
	for s := range l.shares {
		l.shares[s].next.Store(int64(s * n / len(l.shares)))
		l.shares[s].end = int64((s + 1) * n / len(l.shares))
	}
	l.finished.Add(1)
	queue.Lock()
	queue.loops = append(queue.loops, l)
	wanted := queue.wanted.Add(int64(helpers))
	queue.Unlock()
	for range min(int64(helpers), wanted-idle.Load()) {
		go work(nil)
	}
	l.drain(0)
	queue.Lock()
	l.withdraw(l.wanted)
	queue.Unlock()
	spin(func() bool {
		if l.done.Load() == l.n {
			return true
		}
		if other := join(); other != nil {
			go work(other) // not in this goroutine, on which its pieces may wait
			runtime.Gosched()
		}
		return false
	})
	l.finished.Wait()
}

// withdraw lowers a loop's demand for helpers, while the queue is locked.
func (l *loop) withdraw(helpers int) {
	queue.wanted.Add(int64(-helpers))
	if l.wanted -= helpers; l.wanted == 0 {
		queue.loops = slices.DeleteFunc(queue.loops, func(other *loop) bool { return other == l })
	}
}

// join returns the oldest loop that wants help, or nil. It never sleeps on the lock.
func join() (l *loop) {
	for l == nil && queue.wanted.Load() > 0 {
		if !queue.TryLock() {
			runtime.Gosched()
			continue
		}
		if len(queue.loops) > 0 {
			l = queue.loops[0]
			l.withdraw(1)
		}
		queue.Unlock()
	}
	return l
}

// drain does what is left of one share, and then of the others.
func (l *loop) drain(first int) {
	var count int64
	for k := range l.shares {
		s := &l.shares[(first+k)%len(l.shares)]
		for i := s.next.Add(1) - 1; i < s.end; i = s.next.Add(1) - 1 {
			l.do(int(i))
			count++
		}
	}
	if count > 0 && l.done.Add(count) == l.n {
		l.finished.Done()
	}
}

// work helps with a loop, if it is given one, and with those that follow closely.
func work(l *loop) {
	for {
		if l != nil {
			l.drain(int(l.joined.Add(1)))
		}
		if l = join(); l != nil {
			continue
		}
		if idle.Add(1) < int64(runtime.GOMAXPROCS(0)) {
			spin(func() bool {
				l = join()
				return l != nil
			})
		}
		// A loop that counted on this worker was listed before it ceased to be idle.
		if idle.Add(-1); l == nil {
			if l = join(); l == nil {
				return
			}
		}
	}
}

// spin reports whether ready comes true within spinTime. It gives way to other goroutines.
func spin(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		for range 256 {
			if ready() {
				return true
			}
		}
	}
	return false
}
