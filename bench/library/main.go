// Command library times one call of the Go library on a table, for bench/run.py.
// It prints the seconds taken, and then numbers that show what was computed.
//
//	library JOB DATASET
//	library read TABLE
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"time"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

var (
	ctx     = context.Background()
	laplace = kernels.Options{Bandwidth: kernels.Bandwidth{Value: 10}}
)

// jobs take a dataset and its Laplace Gram matrix. Like their peers, they allocate their results and leave their input whole.
var jobs = map[string]func(schemas.Dataset, dense.Matrix) []any{
	"product": func(_ schemas.Dataset, k dense.Matrix) []any {
		c := dense.New(k.Rows, k.Cols)
		dense.Mul(c, 1, k, k, 0)
		return corners(c)
	},
	"cholesky": func(_ schemas.Dataset, k dense.Matrix) []any {
		l := k.Clone()
		return corners(must(l, factor.Cholesky(ctx, l)))
	},
	"eigh": func(_ schemas.Dataset, k dense.Matrix) []any {
		values, vectors, err := factor.Eigen(ctx, k.Clone())
		values = must(values, err)
		return []any{values[0], values[k.Rows-1], math.Abs(vectors.At(0, 0)), math.Abs(vectors.At(1, 0))}
	},
	"laplace": func(d schemas.Dataset, _ dense.Matrix) []any {
		return corners(must(kernels.Gram(ctx, d, laplace)).K)
	},
	"ntk": func(d schemas.Dataset, _ dense.Matrix) []any {
		return corners(must(kernels.Gram(ctx, d, kernels.Options{Kernel: "ntk"})).K)
	},
}

func corners(m dense.Matrix) []any {
	last := m.Rows - 1
	return []any{m.At(1, 0), m.At(last, last-1), m.At(last, last)}
}

func firstRow(t schemas.Table) (row []any) {
	for _, c := range t.Columns {
		values := c.Floats[:min(1, len(c.Floats))]
		if c.Type == schemas.List {
			values = c.Lists.Row(0)
		}
		for _, v := range values {
			row = append(row, v)
		}
	}
	return row
}

func must[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func main() {
	args := os.Args[1:]
	var call func() []any
	switch {
	case len(args) == 2 && args[0] == "read":
		read(args[1]) // the peer's best time is also of a process that has read before
		runtime.GC()
		call = func() []any { return firstRow(read(args[1])) }
	case len(args) == 2 && jobs[args[0]] != nil:
		dataset := must(schemas.DatasetFrom(read(args[1])))
		k := must(kernels.Gram(ctx, dataset, laplace)).K
		call = func() []any { return jobs[args[0]](dataset, k) }
	default:
		log.Fatal("usage: library JOB DATASET, or library read TABLE")
	}
	start := time.Now()
	answer := call()
	fmt.Println(append([]any{time.Since(start).Seconds()}, answer...)...)
}

func read(path string) schemas.Table { return must(parquet.Read(ctx, must(file.Open(path)))) }
