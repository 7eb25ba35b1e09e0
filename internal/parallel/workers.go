package parallel

import (
	"runtime"
	"slices"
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
	seats      int // for threads that may yet help; the board's lock guards it
	finished   sync.WaitGroup
}

// board lists the loops that have a seat free. Threads that are awake look here, and not at
// the scheduler's queues: one that spins is never given a goroutine queued behind a busy thread.
var board struct {
	sync.Mutex
	loops []*loop
	seats atomic.Int64 // of them all
}

var idle atomic.Int64 // workers that are awake, and looking for a loop

func spread(n, threads int, do func(i int)) {
	if min(n, threads) <= 1 {
		for i := range n {
			do(i)
		}
		return
	}
	helpers := min(n, threads) - 1
	l := &loop{n: int64(n), do: do, seats: helpers}
	l.finished.Add(1)
	board.Lock()
	board.loops = append(board.loops, l)
	wanted := board.seats.Add(int64(helpers))
	board.Unlock()
	for range min(int64(helpers), wanted-idle.Load()) {
		go work(nil)
	}
	l.drain()
	board.Lock()
	l.withdraw(l.seats)
	board.Unlock()
	spin(func() bool {
		if l.done.Load() == l.n {
			return true
		}
		if other := takeSeat(); other != nil {
			go work(other) // not in this goroutine, on which its pieces may wait
			runtime.Gosched()
		}
		return false
	})
	l.finished.Wait()
}

// withdraw takes some of a loop's seats off the locked board.
func (l *loop) withdraw(seats int) {
	board.seats.Add(int64(-seats))
	if l.seats -= seats; l.seats == 0 {
		board.loops = slices.DeleteFunc(board.loops, func(other *loop) bool { return other == l })
	}
}

// takeSeat returns the oldest loop that wants help, or nil. It never sleeps on the lock.
func takeSeat() (l *loop) {
	for l == nil && board.seats.Load() > 0 {
		if !board.TryLock() {
			runtime.Gosched()
			continue
		}
		if len(board.loops) > 0 {
			l = board.loops[0]
			l.withdraw(1)
		}
		board.Unlock()
	}
	return l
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

// work helps with a loop, if it is given one, and with those that follow closely.
func work(l *loop) {
	for {
		if l != nil {
			l.drain()
		}
		if l = takeSeat(); l != nil {
			continue
		}
		if idle.Add(1) < int64(runtime.GOMAXPROCS(0)) {
			spin(func() bool {
				l = takeSeat()
				return l != nil
			})
		}
		// A loop that counted on this worker was listed before it ceased to be idle.
		if idle.Add(-1); l == nil {
			if l = takeSeat(); l == nil {
				return
			}
		}
	}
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
