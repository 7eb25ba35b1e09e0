// Package job lets whoever starts a computation watch it, through its context:
// approve the memory it needs and follow its progress.
package job

import "context"

// Monitor watches the stages run under a context. Every field is optional.
type Monitor struct {
	// MaxMemory caps, in bytes, what a stage may need. The default is what other
	// programs leave free. The machine, its container and ulimit always cap it.
	MaxMemory uint64
	// Admit hears each stage's need before it allocates. Its error stops the stage.
	Admit func(Need) error
	// Progress hears the fraction done of a long task, from any goroutine.
	Progress func(task string, fraction float64)
}

type monitorKey struct{}

// WithMonitor returns a context under which stages report to m.
func WithMonitor(ctx context.Context, m Monitor) context.Context {
	return context.WithValue(OrBackground(ctx), monitorKey{}, m)
}

// OrBackground returns ctx, or the background context in place of nil.
func OrBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}

func monitor(ctx context.Context) Monitor {
	m, _ := OrBackground(ctx).Value(monitorKey{}).(Monitor)
	return m
}

// Progress reports the fraction done of a task, and returns the context's
// error, so that one call serves a long loop for both.
func Progress(ctx context.Context, task string, fraction float64) error {
	if report := monitor(ctx).Progress; report != nil {
		report(task, fraction)
	}
	return OrBackground(ctx).Err()
}

// Silent returns a context that reports no progress, for the inner steps of a
// task that reports its own.
func Silent(ctx context.Context) context.Context {
	m := monitor(ctx)
	m.Progress = nil
	return WithMonitor(ctx, m)
}
