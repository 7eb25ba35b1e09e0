package main

import (
	"context"
	"io"
	"math"
	"testing"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve"
	"github.com/krr-toolkit/krr/solve/papers"
)

func errorOf[T any](_ T, err error) error { return err }

// refused fails the test unless a call returns an error.
func refused(t *testing.T, what string, call func() error) {
	t.Helper()
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%s panics: %v", what, cause)
		}
	}()
	if call() == nil {
		t.Errorf("%s is accepted", what)
	}
}

// stagesOn returns every stage that takes a dataset, a gram table or a spectrum, with default options.
func stagesOn(ctx context.Context, data schemas.Dataset, gram schemas.Gram, spectrum schemas.Spectrum) map[string]func() error {
	var kernel kernels.Options
	plan, by := solve.PlanOptions{Errors: []float64{1}}, solve.BreakdownOptions{By: "point"}
	return map[string]func() error{
		"Gram":         func() error { return errorOf(kernels.Gram(ctx, data, kernel)) },
		"Resolve":      func() error { return errorOf(kernels.Resolve(ctx, data, kernel)) },
		"Run":          func() error { return errorOf(solve.Run(ctx, data, kernel, solve.RunOptions{})) },
		"Fit":          func() error { return errorOf(solve.Fit(ctx, data, kernel, solve.FitOptions{})) },
		"Problem.Plan": func() error { return errorOf(solve.FromData(data, kernel).Plan(ctx, plan)) },
		"Problem.Select": func() error {
			return errorOf(solve.FromData(data, kernel).Select(ctx, nil, solve.SelectOptions{Samples: 1, IgnoreLabels: true}))
		},
		"Problem.Breakdown":  func() error { return errorOf(solve.FromGram(gram).Breakdown(ctx, by)) },
		"CrossoverOfDataset": func() error { return errorOf(solve.CrossoverOfDataset(ctx, data, kernel, solve.CrossoverOptions{})) },
		"BestKernel": func() error {
			return errorOf(solve.BestKernel(ctx, data, kernels.Options{Kernel: kernels.Best}, solve.SearchOptions{}))
		},
		"solve.Gram": func() error { return errorOf(solve.Gram(ctx, data, kernel, solve.SearchOptions{})) },
		"Compare": func() error {
			return errorOf(solve.Compare(ctx, data, []kernels.Options{kernel, {Kernel: "rbf"}}, solve.RunOptions{}))
		},
		"SimulateNetwork": func() error {
			return errorOf(solve.SimulateNetwork(ctx, data, solve.NetworkOptions{NetworkWidth: 4, MaxSteps: 2}))
		},
		"Eigen":    func() error { return errorOf(solve.Eigen(ctx, gram, solve.EigenOptions{})) },
		"Simulate": func() error { return errorOf(solve.Simulate(ctx, gram, solve.SimulateOptions{})) },
		"Optimize": func() error {
			return errorOf(solve.Optimize(ctx, gram, solve.OptimizeOptions{Samples: 1, Steps: new(1)}))
		},
		"Select":    func() error { return errorOf(solve.Select(ctx, gram, solve.SelectOptions{Samples: 1})) },
		"Crossover": func() error { return errorOf(solve.Crossover(ctx, gram, solve.CrossoverOptions{})) },
		"Curve":     func() error { return errorOf(solve.Curve(ctx, spectrum, solve.CurveOptions{})) },
		"Plan":      func() error { return errorOf(solve.Plan(ctx, spectrum, plan)) },
		"Breakdown": func() error { return errorOf(solve.Breakdown(ctx, spectrum, by)) },
	}
}

func smallTables(t *testing.T) (schemas.Dataset, schemas.Gram, schemas.Spectrum) {
	x, err := schemas.NewMatrix(4, 1, []float64{0, 1, 3, 7})
	data := schemas.NewDataset(x, schemas.MatrixOf([][]float64{{1}, {2}, {0}, {5}}))
	gram, errGram := kernels.Gram(t.Context(), data, kernels.Options{})
	spectrum, errEigen := solve.Eigen(t.Context(), gram, solve.EigenOptions{})
	if err != nil || errGram != nil || errEigen != nil {
		t.Fatal(err, errGram, errEigen)
	}
	return data, gram, spectrum
}

func TestMalformedMatricesAreRefused(t *testing.T) {
	ctx, numbers := t.Context(), []float64{2, 1, 0, 0, 1, 2, 0, 0, 0, 0, 2, 1, 0, 0, 1, 2, 9, 9}
	refused(t, "a flat slice of the wrong length", func() error { return errorOf(schemas.NewMatrix(4, 4, numbers)) })
	for fault, m := range map[string]schemas.Matrix{
		"no stride":     {Rows: 4, Cols: 4, Data: numbers[:16]},
		"short data":    {Rows: 4, Cols: 4, Stride: 4, Data: numbers[:15]},
		"long data":     {Rows: 4, Cols: 4, Stride: 4, Data: numbers},
		"negative rows": {Rows: -4, Cols: 4, Stride: 4, Data: numbers[:16]},
		"a huge stride": {Rows: 4, Cols: 4, Stride: math.MaxInt, Data: numbers[:16]},
		"ragged rows":   schemas.MatrixOf([][]float64{{1, 2, 3, 4}, {1}, {}, {2, 3}}),
	} {
		data, gram, spectrum := smallTables(t)
		data.X, gram.K, spectrum.Vector = m, m, m
		calls := stagesOn(ctx, data, gram, spectrum)
		data, gram, spectrum = smallTables(t)
		data.Y, gram.Y, spectrum.Points.Y = m, m, m
		for name, call := range stagesOn(ctx, data, gram, spectrum) {
			calls[name+" of targets"] = call
		}
		table := schemas.Table{Columns: []schemas.Column{schemas.Lists("x", m)}}
		calls["ingest"] = func() error {
			return errorOf(ingest.Dataset(ctx, ingest.Of(ingest.FromMatrix("x", m)), ingest.Options{}))
		}
		calls["Precomputed"] = func() error { return errorOf(kernels.Precomputed(ctx, m, false, nil)) }
		calls["a covariance"] = func() error { return errorOf(papers.Linear{Covariance: m}.Spectrum(ctx)) }
		calls["DatasetFrom"] = func() error { return errorOf(schemas.DatasetFrom(table)) }
		calls["GramFrom"] = func() error { return errorOf(schemas.GramFrom(schemas.Gram{Points: data.Points, K: m}.Table())) }
		calls["SpectrumFrom"] = func() error {
			return errorOf(schemas.SpectrumFrom(schemas.Spectrum{Eigenvalue: []float64{1, 2, 3, 4}, Vector: m}.Table()))
		}
		calls["parquet"] = func() error { return parquet.Write(io.Discard, table) }
		calls["csv"] = func() error { return text.WriteCSV(io.Discard, table) }
		for name, call := range calls {
			refused(t, name+" with "+fault, call)
		}
	}
}

func TestEmptyAndMismatchedInputsAreRefused(t *testing.T) {
	for name, call := range stagesOn(t.Context(), schemas.Dataset{}, schemas.Gram{}, schemas.Spectrum{}) {
		refused(t, name+" of nothing", call)
	}
	for fault, spoil := range map[string]func(*schemas.Points){
		"few ids":      func(p *schemas.Points) { p.ID = p.ID[:3] },
		"few weights":  func(p *schemas.Points) { p.TrainWeight = []float64{1} },
		"no weights":   func(p *schemas.Points) { p.TestWeight = []float64{} },
		"few groups":   func(p *schemas.Points) { p.Group = []int64{1} },
		"no groups":    func(p *schemas.Points) { p.Group = []int64{} },
		"old weights":  func(p *schemas.Points) { p.Original = []float64{1, 1, 1, 1, 1} },
		"a wrong type": func(p *schemas.Points) { p.Carried = []schemas.Column{{Name: "c", Texts: make([]string, 4)}} },
		"an empty one": func(p *schemas.Points) { p.Carried = []schemas.Column{{Name: "c"}} },
	} {
		data, gram, spectrum := smallTables(t)
		for _, points := range []*schemas.Points{&data.Points, &gram.Points, spectrum.Points} {
			spoil(points)
		}
		for name, call := range stagesOn(t.Context(), data, gram, spectrum) {
			refused(t, name+" with "+fault, call)
		}
	}
	refused(t, "a measure on no points", func() error {
		return errorOf(schemas.Points{}.TrainedOn(schemas.Measure{ID: []int64{0}, Weight: []float64{1}}))
	})
}

func TestStagesTakeANilContext(t *testing.T) {
	data, gram, spectrum := smallTables(t)
	var none context.Context
	for name, call := range stagesOn(none, data, gram, spectrum) {
		if err := call(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
