// Package cuda runs whole steps of linear algebra on an NVIDIA GPU, through the cuBLAS and cuSOLVER
// that it loads at run time. Nothing stays on the GPU between steps.
package cuda

import (
	"context"
	"fmt"
	"runtime"
	"sync"
)

// GPU is the first visible card. Its steps may be called from any goroutine, and take turns.
type GPU struct {
	turns                chan func()
	blas, solver, params address
	staging              []float64 // holds rows on their way to and from the card
}

// stagingSize is the doubles in one transfer.
var stagingSize = 1 << 21

// Open starts CUDA, once for the life of the process.
var Open = sync.OnceValues(func() (*GPU, error) {
	g, started := &GPU{turns: make(chan func())}, make(chan error)
	go func() {
		runtime.LockOSThread() // CUDA keeps its current device and its last error by thread
		err := g.start()
		if started <- err; err == nil {
			for turn := range g.turns {
				turn()
			}
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("cannot use the GPU: %w", err)
	}
	return g, nil
})

func (g *GPU) start() error {
	for _, l := range libraries {
		if err := l.load(); err != nil {
			return err
		}
	}
	// The runtime comes first, as only its status tells a missing driver from a missing card.
	_, err := freeBytes()
	if err == nil {
		err = check(&createBLAS, createBLAS(&g.blas))
	}
	if err == nil {
		err = check(&createSolver, createSolver(&g.solver))
	}
	if err == nil {
		err = check(&createParams, createParams(&g.params))
	}
	if err != nil {
		return fmt.Errorf("%w; check it with nvidia-smi, or use `Device` cpu", err)
	}
	return nil
}

func freeBytes() (float64, error) {
	var available, total uintptr
	err := check(&memoryInfo, memoryInfo(&available, &total))
	return float64(available), err
}

// run gives a step its turn on the GPU's thread, and frees what it allocated. It will need about so many bytes.
// A cancelled context ends the wait or a transfer, but nothing can end a library's call.
func (g *GPU) run(ctx context.Context, task string, bytes float64, work func(*step)) error {
	s, done := &step{GPU: g, ctx: ctx}, make(chan struct{})
	turn := func() {
		defer close(done)
		s.reserve(bytes)
		work(s)
		for _, p := range s.held {
			s.fail(check(&free, free(p)))
		}
	}
	select {
	case g.turns <- turn:
		<-done
	case <-ctx.Done():
	}
	if ctx.Err() != nil || s.err == nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s: %w; use `Device` cpu, or fewer rows", task, s.err)
}

// Admit returns an error unless the GPU has so many bytes free for a task.
func (g *GPU) Admit(ctx context.Context, task string, bytes float64) error {
	return g.run(ctx, task, bytes, func(*step) {})
}
