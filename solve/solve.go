// Package solve holds the stages that follow the Gram matrix, each as one
// function from a table and options to a table.
//
// A stage validates its input and leaves it unchanged. Its zero options are the
// defaults, and it records what it chose as one more step of the table's history.
// It uses GOMAXPROCS threads, and gives the same result on any number of them.
package solve

import (
	"context"

	"github.com/krr-toolkit/krr/internal/job"
)

// Monitor caps the memory of the stages run under a context, and follows their progress.
type Monitor = job.Monitor

// Need is what a stage will cost.
type Need = job.Need

// WithMonitor returns a context under which every stage, in any package, reports to m.
func WithMonitor(ctx context.Context, m Monitor) context.Context { return job.WithMonitor(ctx, m) }
