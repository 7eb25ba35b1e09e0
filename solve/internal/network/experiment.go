package network

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/solve/internal/fits"
)

// Experiment is networks of one shape, trained on the draws of a design.
type Experiment struct {
	Shape
	fits.Design
	Task     fits.Task
	X        dense.Matrix
	MaxSteps int
}

// Run returns each trial's networks, by size and, within it, ridge.
func (r Experiment) Run(ctx context.Context) ([][]Fit, error) {
	trials := make([][]Fit, r.Trials)
	return trials, fits.Each(ctx, r.Trials, r.trialBytes(), func(ctx context.Context, trial int) (err error) {
		trials[trial], err = r.trial(ctx, trial)
		return err
	})
}

func (r Experiment) trialBytes() float64 {
	return r.Shape.Bytes(r.X.Cols, r.Task.Y.Cols, slices.Max(r.Samples)) + 4*job.Doubles(r.X.Rows, r.Task.Y.Cols+1)
}

// Need returns the cost of Run.
func (r Experiment) Need() job.Need {
	const typicalSteps = 100
	width := float64(r.Width)
	hidden, flops := width*width*float64(r.HiddenLayers-1), 0.0
	for _, size := range r.Samples {
		flops += 6*typicalSteps*float64(size)*(hidden+width*float64(size)) + 2*float64(r.X.Rows)*(hidden+width*float64(r.X.Cols))
	}
	return job.Need{
		Task:   fmt.Sprintf("training networks of width %d", r.Width),
		Bytes:  job.Doubles(r.X.Rows, r.X.Cols) + fits.Bytes(r.Trials, r.trialBytes()),
		Flops:  flops * float64(r.Trials*len(r.Ridges)),
		Remedy: "try a smaller `NetworkWidth`, or smaller `Samples`",
	}
}

// Fit is one trained network.
type Fit struct {
	fits.Score
	Outcome
}

// trial trains from one draw of the starting weights, at each size and, within it, each ridge.
func (r Experiment) trial(ctx context.Context, trial int) ([]Fit, error) {
	const weightStreams = 1 << 62 // apart from those of the draws
	sample := r.Task.Draw(slices.Max(r.Samples), r.Seed, trial)
	net, err := New(ctx, r.Shape, r.X, r.Task.Y.Cols, rand.New(rand.NewPCG(r.Seed, weightStreams+uint64(trial))))
	if err != nil {
		return nil, err
	}
	var results []Fit
	for _, size := range r.Samples {
		q := r.Task.TestWeights(sample.Rows[:size])
		for _, ridge := range r.Ridges {
			outcome, err := net.Train(ctx, Task{Rows: sample.Rows[:size], Y: sample.Y.View(0, 0, size, sample.Y.Cols), Ridge: ridge, MaxSteps: r.MaxSteps})
			if err != nil {
				return nil, err
			}
			f, err := net.Predict(ctx, q.Support())
			if err != nil {
				return nil, err
			}
			results = append(results, Fit{r.Task.Score(f.Transposed(), q), outcome})
		}
	}
	return results, nil
}
