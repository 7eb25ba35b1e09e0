package job

import (
	"context"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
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
	Remedy string  // how to need less: "try --subsample"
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
	limit, whose := Available(), "available"
	if m.MaxMemory == 0 {
		limit = min(limit, unclaimed())
	} else if m.MaxMemory < limit {
		limit, whose = m.MaxMemory, "allowed"
	}
	if need.Bytes <= float64(limit) {
		return nil
	}
	return fmt.Errorf("%s needs %s of memory and %s is %s; %s",
		need.Task, humanize.SIWithDigits(need.Bytes, 1, "B"), humanize.Bytes(limit), whose, need.Remedy)
}

// Available returns the machine's memory, or its container's limit when that is lower.
func Available() uint64 { return available() }

var available = sync.OnceValue(func() uint64 {
	limit := memory.TotalMemory()
	if container, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, container)
	}
	return limit
})

var memoryLine = regexp.MustCompile(`(?m)^(?:MemAvailable|RssAnon):\s*(\d+) kB`)

// unclaimed returns the memory that other programs leave to this one, what it
// holds included. Only Linux tells; elsewhere there is no such limit.
func unclaimed() (total uint64) {
	for _, path := range []string{"/proc/meminfo", "/proc/self/status"} {
		text, _ := os.ReadFile(path)
		match := memoryLine.FindSubmatch(text)
		if match == nil {
			return math.MaxUint64
		}
		kibibytes, _ := strconv.ParseUint(string(match[1]), 10, 64)
		total += kibibytes << 10
	}
	return total
}
