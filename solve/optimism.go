package solve

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/metric"
	"github.com/krr-toolkit/krr/solve/internal/search"
)

// optimism is how far held-out losses understate a kernel's, because they chose it. A table's history
// carries it from the search to every later forecast. The zero value is that of no search.
type optimism struct {
	metric  metric.Metric
	factors search.Optimism
	rows    int // those that the search trained on
}

func (o optimism) record(step *schemas.Step) {
	step.Set("metric", o.metric)
	step.Set("rows", o.rows)
	step.Set("optimism", tidy(o.factors.Squared))
	step.Set("metric-optimism", tidy(o.factors.Metric))
}

// searchIn returns the step of the search that chose a table's kernel, or the zero step.
func searchIn(history schemas.History) schemas.Step {
	if at := slices.IndexFunc(history, func(step schemas.Step) bool { return step.Command == schemas.SearchStep }); at >= 0 {
		return history[at]
	}
	return schemas.Step{}
}

// optimismOf returns the optimism of losses on so many training rows. Those that the search never saw dilute it.
func optimismOf(history schemas.History, rows int) optimism {
	options := searchIn(history).Options
	searched, _ := strconv.Atoi(options["rows"])
	factor := func(name string) float64 {
		if v, err := strconv.ParseFloat(options[name], 64); err == nil && 1 < v && v <= math.MaxFloat64 {
			return math.Pow(v, min(1, float64(searched)/float64(rows)))
		}
		return 1
	}
	return optimism{metric.Metric(options["metric"]), search.Optimism{Squared: factor("optimism"), Metric: factor("metric-optimism")}, searched}
}

// of returns the factor for a metric's loss. One that the search did not measure follows the squared error.
func (o optimism) of(m metric.Metric) float64 {
	switch {
	case m == o.metric && m != metric.RMSE && m != metric.R2:
		return max(1, o.factors.Metric)
	case m == metric.RMSE || m == metric.MAE:
		return math.Sqrt(max(1, o.factors.Squared))
	}
	return max(1, o.factors.Squared)
}

// correct returns a source whose losses are raised by the optimism. That is itself an estimate, and counts as one more error of its own size.
func (o optimism) correct(source forecast.Source, m metric.Metric) forecast.Source {
	raise := func(l *forecast.Loss, factor float64) {
		l.Value, l.Common = l.Value*factor, l.Common+math.Pow(math.Log(factor), 2)
	}
	return through(source, func(_ schemas.Setting, squared, loss *forecast.Loss) {
		raise(squared, o.of(metric.Squared))
		raise(loss, o.of(m))
	})
}

// through returns a source whose losses pass through a function, which may change them.
func through(source forecast.Source, pass func(at schemas.Setting, squared, loss *forecast.Loss)) forecast.Source {
	losses := source.Losses
	source.Losses = func(ctx context.Context, settings []schemas.Setting, visit func(int, forecast.Loss, forecast.Loss)) error {
		return losses(ctx, settings, func(i int, squared, loss forecast.Loss) {
			pass(settings[i], &squared, &loss)
			visit(i, squared, loss)
		})
	}
	return source
}
