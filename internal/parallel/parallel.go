// Package parallel spreads independent pieces of work over GOMAXPROCS threads.
// The pieces never depend on the thread count, so neither do the results.
package parallel

import (
	"context"
	"runtime"
	"sync"
)

// For calls do(i) once for each i in [0, n), starting them in order, and waits.
func For(n int, do func(i int)) {
	if n == 1 {
		do(0)
		return
	}
	spread(n, runtime.GOMAXPROCS(0), true, do)
}

// Do runs the tasks side by side, and waits.
func Do(tasks ...func()) { For(len(tasks), func(i int) { tasks[i]() }) }

// Try is For with work that can fail or be cancelled. It returns the error of
// the lowest index that failed, whatever the scheduling.
func Try(ctx context.Context, n int, do func(i int) error) error {
	var (
		mutex  sync.Mutex
		failed = n
		first  error
	)
	For(n, func(i int) {
		mutex.Lock()
		pointless := failed < i
		mutex.Unlock()
		if pointless {
			return
		}
		err := ctx.Err()
		if err == nil {
			err = do(i)
		}
		mutex.Lock()
		defer mutex.Unlock()
		if err != nil && i < failed {
			failed, first = i, err
		}
	})
	return first
}

// grain is the number of entries that repays handing work to another thread.
const grain = 1 << 15

// Rows is For over the rows of a matrix, in batches large enough to repay a thread, and in no set order.
func Rows(rows, cols int, do func(i int)) {
	batch := max(1, grain/max(1, cols))
	if rows <= batch {
		for i := range rows {
			do(i)
		}
		return
	}
	spread((rows+batch-1)/batch, runtime.GOMAXPROCS(0), false, func(b int) {
		for i := b * batch; i < min(rows, (b+1)*batch); i++ {
			do(i)
		}
	})
}

// TryRows is Rows, but stops soon after ctx is cancelled, and returns its error.
func TryRows(ctx context.Context, rows, cols int, do func(i int)) error {
	Rows(rows, cols, func(i int) {
		if ctx.Err() == nil {
			do(i)
		}
	})
	return ctx.Err()
}
