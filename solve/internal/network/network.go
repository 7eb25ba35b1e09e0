// Package network trains real, finite ReLU networks in the NTK
// parameterisation, to set beside regression with their infinite-width kernel.
package network

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// Shape describes a network. Every layer computes
//
//	h = WeightStd/√n · aW + BiasStd · b
//
// from its n inputs a, where W and b start as standard normal numbers.
type Shape struct {
	Width, HiddenLayers int
	WeightStd, BiasStd  float64
	// Alpha scales the prediction, α(f − f₀), where f₀ is the untrained network
	// (Chizat et al. 2019). The larger it is, the less the weights have to move.
	Alpha float64
}

// chunk is the number of points that pass through the network at once, outside training.
const chunk = 256

// Bytes returns the memory of one network that trains on that many samples.
func (s Shape) Bytes(features, outputs, samples int) float64 {
	layers, rows := float64(s.HiddenLayers), samples+chunk
	return job.Doubles(features+1, s.Width) + 3*(layers-1)*job.Doubles(s.Width+1, s.Width) + 3*job.Doubles(s.Width+1, outputs) +
		(3*layers+3)*job.Doubles(rows, s.Width) + job.Doubles(rows, features) + 6*job.Doubles(rows, samples)
}

// Network is one draw of the starting weights, on a pool of points. It serves one goroutine.
type Network struct {
	Shape
	pool dense.Matrix
	// start holds each layer's weights, inputs × outputs, with the bias as the last row.
	start []dense.Matrix
	// untrained is f₀ at every point of the pool.
	untrained dense.Matrix

	// Every gradient of the first layer is a sum of training inputs, so that layer is
	// held as start[0] + inputsᵀ·weights[0], with a row of weights for each training point.
	inputs            dense.Matrix
	weights, velocity []dense.Matrix
}

// New draws a network with that many outputs, for the points that are the rows of pool.
func New(ctx context.Context, shape Shape, pool dense.Matrix, outputs int, rng *rand.Rand) (*Network, error) {
	n := &Network{Shape: shape, pool: pool}
	for l := range shape.HiddenLayers + 1 {
		in, out := shape.Width, shape.Width
		if l == 0 {
			in = pool.Cols
		}
		if l == shape.HiddenLayers {
			out = outputs
		}
		n.start = append(n.start, normal(rng.Uint64(), in+1, out))
	}
	rows := dense.Sequence(pool.Rows)
	var err error
	n.untrained, err = n.evaluate(ctx, n.start, rows)
	return n, err
}

func normal(seed uint64, rows, cols int) dense.Matrix {
	m := dense.New(rows, cols)
	parallel.Rows(rows, 8*cols, func(i int) {
		rng, row := rand.New(rand.NewPCG(seed, uint64(i))), m.Row(i)
		for j := range row {
			row[j] = rng.NormFloat64()
		}
	})
	return m
}

// Predict returns, after Train, a row for each point of the pool: α(f − f₀) at the given rows, and 0 at the others.
func (n *Network) Predict(ctx context.Context, rows []int) (dense.Matrix, error) {
	f, err := n.evaluate(ctx, n.weights, rows)
	n.predict(f, f, rows)
	prediction := dense.New(n.pool.Rows, f.Cols)
	for i, row := range rows {
		copy(prediction.Row(row), f.Row(i))
	}
	return prediction, err
}

// predict sets prediction = α(f − f₀) for the outputs f at the given rows.
func (n *Network) predict(prediction, f dense.Matrix, rows []int) {
	for i, row := range rows {
		for c, before := range n.untrained.Row(row) {
			prediction.Set(i, c, n.Alpha*(f.At(i, c)-before))
		}
	}
}

// evaluate returns f at the given rows of the pool.
func (n *Network) evaluate(ctx context.Context, weights []dense.Matrix, rows []int) (dense.Matrix, error) {
	f := dense.New(len(rows), n.start[n.HiddenLayers].Cols)
	var p pass
	for first := 0; first < len(rows) && ctx.Err() == nil; first += chunk {
		some := rows[first:min(len(rows), first+chunk)]
		if first == 0 || len(some) < chunk {
			p = n.newPass(len(some))
		}
		n.enter(p, some)
		if !n.inputs.Empty() {
			overlap := dense.New(len(some), n.inputs.Rows)
			dense.Mul(overlap, 1, p.in[0], n.inputs.T(), 0)
			dense.Mul(p.out[0], 1, overlap, weights[0], 1)
		}
		dense.Copy(f.View(first, 0, len(some), f.Cols), n.forward(p, weights))
	}
	return f, ctx.Err()
}

// pass holds, for some points, what enters each layer and what leaves it. An
// input is already scaled, and ends in BiasStd.
type pass struct{ in, out []dense.Matrix }

func (n *Network) newPass(points int) (p pass) {
	for _, w := range n.start {
		in := dense.New(points, w.Rows)
		for i := range points {
			in.Set(i, w.Rows-1, n.BiasStd)
		}
		p.in, p.out = append(p.in, in), append(p.out, dense.New(points, w.Cols))
	}
	return p
}

// enter takes the given rows of the pool through the first layer as it started.
func (n *Network) enter(p pass, rows []int) {
	scale := n.WeightStd / math.Sqrt(float64(n.pool.Cols))
	for i, row := range rows {
		in := p.in[0].Row(i)
		for j, x := range n.pool.Row(row) {
			in[j] = scale * x
		}
	}
	dense.Mul(p.out[0], 1, p.in[0], n.start[0], 0)
}

func (n *Network) hiddenScale() float64 { return n.WeightStd / math.Sqrt(float64(n.Width)) }

// forward takes the first layer's output through the others, and returns f.
func (n *Network) forward(p pass, weights []dense.Matrix) dense.Matrix {
	scale := n.hiddenScale()
	for l := 1; l <= n.HiddenLayers; l++ {
		parallel.Rows(p.in[l].Rows, n.Width, func(i int) {
			in := p.in[l].Row(i)
			for j, h := range p.out[l-1].Row(i) {
				in[j] = scale * max(h, 0)
			}
		})
		dense.Mul(p.out[l], 1, p.in[l], weights[l], 0)
	}
	return p.out[n.HiddenLayers]
}

// backward takes the slope of a loss in the last layer's output, and overwrites every earlier output with the slope in that.
func (n *Network) backward(p pass) {
	for l := n.HiddenLayers; l > 0; l-- {
		slope := p.out[l-1]
		dense.Mul(slope, n.hiddenScale(), p.out[l], n.weights[l].View(0, 0, n.Width, p.out[l].Cols).T(), 0)
		parallel.Rows(slope.Rows, n.Width, func(i int) {
			row := slope.Row(i)
			for j, active := range p.in[l].Row(i)[:len(row)] {
				row[j] *= positive(active)
			}
		})
	}
}

// positive returns 1 for v > 0 and 0 for v = 0, with no branch: half the units are off, at random.
func positive(v float64) float64 { return float64(int64(-math.Float64bits(v) >> 63)) }
