package factor

import (
	"context"
	"math"

	"github.com/krr-toolkit/krr/internal/job"
)

// progress reports on a task over n rows, unless it is too small to wait for.
// It returns the context's error.
func progress(ctx context.Context, task string, n int, fraction float64) error {
	if n < 500 {
		return ctx.Err()
	}
	return job.Progress(ctx, task, fraction)
}

func unreported(int) error { return nil }

// reporter hears the fraction done of one phase. Its error stops the work.
type reporter func(fraction float64) error

// phase returns the reporter of a task over n rows.
func phase(ctx context.Context, task string, n int) reporter {
	return func(fraction float64) error { return progress(ctx, task, n, fraction) }
}

// part returns the reporter of a step that fills the given part of the phase.
func (r reporter) part(from, to float64) reporter {
	return func(fraction float64) error { return r((1-fraction)*from + fraction*to) }
}

func share(part, all int) float64 { return float64(part) / float64(max(1, all)) }

func square(part, all int) float64 { return math.Pow(share(part, all), 2) }

func cube(part, all int) float64 { return math.Pow(share(part, all), 3) }
