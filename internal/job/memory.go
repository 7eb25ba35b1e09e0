package job

import (
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

// Need is what a piece of work will cost.
type Need struct {
	Task   string  // what is about to be done: "the Gram matrix of 200,000 rows"
	Bytes  float64 // peak memory, the input included
	Flops  float64 // leading term of the arithmetic; 0 when it is slight
	Remedy string  // how to need less: "try `Subsample`"
}

// Doubles returns the bytes in a float64 matrix of the given shape.
func Doubles(rows, cols int) float64 { return 8 * float64(rows) * float64(cols) }

// Admit returns an error, with the figure and the remedy, when the need passes
// the memory allowed. A stage calls it before it allocates.
func Admit(ctx context.Context, need Need) error {
	m := monitor(ctx)
	if m.Admit != nil {
		if err := m.Admit(need); err != nil {
			return err
		}
	}
	limit, whose := budget(m)
	if need.Bytes <= limit {
		return nil
	}
	return fmt.Errorf("%s needs %s of memory and %s is %s; %s",
		need.Task, humanize.SIWithDigits(need.Bytes, 1, "B"), humanize.Bytes(uint64(limit)), whose, need.Remedy)
}

// Budget returns the most bytes that Admit would now allow a stage, what the program already holds included.
// It varies from run to run, so it may decide how long a stage takes, but never its result.
func Budget(ctx context.Context) float64 {
	limit, _ := budget(monitor(ctx))
	return limit
}

func budget(m Monitor) (limit float64, whose string) {
	limit, whose = ceiling(), "available"
	// Go keeps the addresses of what it frees, and a larger matrix cannot use them.
	if left := max(0, 0.75*addressSpace()); left < limit {
		limit, whose = left, "available under ulimit, which you can raise"
	}
	if m.MaxMemory > 0 && float64(m.MaxMemory) < limit {
		return float64(m.MaxMemory), "allowed"
	}
	// What other programs leave to this one. Only Linux tells.
	if free := 1024 * (procFigure("meminfo", "MemAvailable") + procFigure("self/status", "RssAnon")); m.MaxMemory == 0 && free < limit {
		return free, "available"
	}
	return limit, whose
}

// ceiling is the most that the heap can hold before the system ends the program.
var ceiling = sync.OnceValue(func() float64 {
	limit := float64(memory.TotalMemory())
	if container, err := memlimit.FromCgroup(); err == nil {
		const program = 32e6 // its code and buffers
		limit = min(limit, 0.95*float64(container)-program)
	}
	return max(0, limit)
})

// procFigure returns a figure from a file in /proc, with memory in KiB, or +Inf where there is none.
func procFigure(file, key string) float64 {
	text, _ := os.ReadFile("/proc/" + file)
	_, rest, _ := strings.Cut(string(text), "\n"+key+":")
	var figure uint64
	if _, err := fmt.Sscanf(rest, "%d", &figure); err != nil {
		return math.Inf(1)
	}
	return float64(figure)
}
