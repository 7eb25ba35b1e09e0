package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
)

// stages take a table and their options as JSON, and return the call that is timed.
var stages = map[string]func(schemas.Table, string) func() []any{
	"gram":      stage(schemas.DatasetFrom, kernels.Gram),
	"run":       stage(schemas.DatasetFrom, run),
	"eigen":     stage(schemas.GramFrom, solve.Eigen),
	"optimize":  stage(schemas.GramFrom, solve.Optimize),
	"select":    stage(schemas.GramFrom, solve.Select),
	"simulate":  stage(schemas.GramFrom, solve.Simulate),
	"crossover": stage(schemas.GramFrom, solve.Crossover),
	"curve":     stage(schemas.SpectrumFrom, curve),
	"plan":      stage(schemas.SpectrumFrom, solve.Plan),
}

func stage[In, Options, Out any](from func(schemas.Table) (In, error),
	call func(context.Context, In, Options) (Out, error)) func(schemas.Table, string) func() []any {
	return func(table schemas.Table, text string) func() []any {
		var options Options
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		input := must(must(from(table)), decoder.Decode(&options))
		return func() []any {
			must(call(ctx, input, options))
			return nil
		}
	}
}

func run(ctx context.Context, data schemas.Dataset, options solve.RunOptions) (schemas.CheckedCurve, error) {
	return solve.Run(ctx, data, kernels.Options{}, options)
}

func curve(ctx context.Context, spectrum schemas.Spectrum, options solve.BreakdownOptions) (any, error) {
	if options.By == "" {
		return solve.Curve(ctx, spectrum, options.CurveOptions)
	}
	return solve.Breakdown(ctx, spectrum, options)
}
