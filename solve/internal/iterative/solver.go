package iterative

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/job"
)

// directSize is the most points that are factorised without trying conjugate gradients first.
var directSize = 8192

// So few points take no more memory to factorise than to iterate on.
const alwaysDirect = 1024

// solver chooses the method for each of a problem's systems.
type solver struct {
	k    *triangle
	last dense.Matrix // the coefficients of the system before
	// These tell of the system in hand.
	steps   int
	rounded bool
}

// solve tries preconditioners of rising rank, and a factorisation once that costs no more than the next of them.
func (v *solver) solve(ctx context.Context, s system) (dense.Matrix, error) {
	v.steps, v.rounded = 0, false
	shape := shape{s.x.Rows, s.x.Cols, s.y.Rows}
	n, direct := shape.points, shape.directBytes(s.clearOfRounding())
	if device.For(ctx, n) != nil {
		return factoriseOnGPU(ctx, s, direct)
	}
	if n <= directSize && (n <= alwaysDirect || v.makeRoom(ctx, direct) >= 0) {
		return v.factorise(ctx, s, direct)
	}
	g := newGradients(s, v.k, v.last)
	if n <= directSize { // it stands in for a factorisation, and should agree with one
		g.strictness = 1e-6
	}
	cramped := false
	for rank := shape.firstRank(); rank <= min(n/2, maxRank); rank *= rankGrowth {
		g.p = nil
		room := v.makeRoom(ctx, shape.iterativeBytes(rank))
		if cramped = room < 0; cramped && rank > shape.firstRank() {
			break
		}
		done, err := v.attempt(ctx, g, rank, room)
		if v.steps = g.steps; done {
			v.rounded = v.k.precision != double
			return g.alpha.View(0, 0, shape.outputs, n), nil
		}
		if _, failed := errors.AsType[*NotConvergedError](err); err != nil && !failed {
			return dense.Matrix{}, err
		}
	}
	if g.p = nil; n > maxDirect {
		return dense.Matrix{}, &NotConvergedError{Cramped: cramped}
	}
	if v.makeRoom(ctx, direct) < 0 {
		return dense.Matrix{}, &NotConvergedError{Cramped: true}
	}
	return v.factorise(ctx, s, direct)
}

func (v *solver) factorise(ctx context.Context, s system, bytes float64) (dense.Matrix, error) {
	if err := claim(ctx, s, bytes); err != nil {
		return dense.Matrix{}, err
	}
	return s.factorise(ctx)
}

// attempt runs conjugate gradients with a preconditioner of that rank, in the least precision that proves enough.
func (v *solver) attempt(ctx context.Context, g *gradients, rank int, room float64) (done bool, err error) {
	shape, quiet := shape{g.x.Rows, g.x.Cols, g.y.Rows}, job.Silent(ctx)
	progress := func(task string) func(float64) error {
		task = fmt.Sprintf("%s, %s rows", task, humanize.Comma(int64(g.x.Rows)))
		return func(fraction float64) error { return job.Progress(ctx, task, fraction) }
	}
	if err := claim(ctx, g.system, shape.iterativeBytes(rank)); err != nil {
		return false, err
	}
	if g.p, err = newPreconditioner(quiet, g.system, rank, progress("preconditioner")); err != nil {
		return false, err
	}
	for p := g.coarsest(); ; p++ {
		if err := v.k.setPrecision(p); err != nil {
			return false, err
		}
		count := v.k.fitting(shape.points, room)
		debug.FreeOSMemory()
		if err := claim(ctx, g.system, v.k.bytes(count)-v.k.bytes(len(v.k.kept))); err != nil {
			return false, err
		}
		if err := v.k.keep(quiet, count, progress("kernel")); err != nil {
			return false, err
		}
		done, err := g.iterate(quiet, shape.patience(rank, p), progress("conjugate gradients"))
		if !done {
			return false, err
		}
		if done, err = g.confirmed(quiet); done || err != nil || p == double {
			return done, err
		}
	}
}

// makeRoom lets go of tiles until that many more bytes fit. It returns the room that is then left
// for tiles, those kept included, which is negative if the bytes do not fit at all.
func (v *solver) makeRoom(ctx context.Context, bytes float64) float64 {
	runtime.GC()
	budget := job.Budget(ctx)
	room := budget - bytes - (held() - v.k.bytes(len(v.k.kept)))
	if room > 0 {
		room = max(0, room-budget/8) // for garbage, and for other programs
	}
	if count := v.k.fitting(v.k.x.Rows, room); count < len(v.k.kept) {
		v.k.trim(count)
		debug.FreeOSMemory()
	}
	return room
}

// claim tells the monitor of bytes that are about to be added to those held.
func claim(ctx context.Context, s system, bytes float64) error {
	need := Need(s.x.Rows, s.x.Cols, s.y.Rows, 0)
	need.Bytes = min(held()+bytes, job.Budget(ctx)) // Solve has admitted all that cannot be done without
	return job.Admit(ctx, need)
}

func held() float64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}
