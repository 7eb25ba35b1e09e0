// Command library times one call of the Go library on a dataset table, for bench/run.py.
// It prints the seconds taken, and then numbers that show what was computed.
//
//	library JOB DATASET
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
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

func must[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func main() {
	if len(os.Args) != 3 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: library JOB DATASET")
	}
	dataset := must(schemas.DatasetFrom(must(parquet.Read(ctx, must(file.Open(os.Args[2]))))))
	k := must(kernels.Gram(ctx, dataset, laplace)).K

	start := time.Now()
	answer := jobs[os.Args[1]](dataset, k)
	fmt.Println(append([]any{time.Since(start).Seconds()}, answer...)...)
}
