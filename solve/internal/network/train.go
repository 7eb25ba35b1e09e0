package network

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Task is what a network is trained on.
type Task struct {
	Rows  []int        // rows of the pool, which may repeat
	Y     dense.Matrix // their targets
	Ridge float64
	// MaxSteps bounds the steps of gradient descent.
	MaxSteps int
}

// Outcome says how training went.
type Outcome struct {
	Steps     int
	Converged bool
}

// Train starts from the starting weights θ₀ and minimises
//
//	Σ ‖α(f − f₀) − y‖² + ridge · α² ‖θ − θ₀‖²
//
// by full-batch gradient descent with momentum. As the width or α grows, the
// result tends to kernel ridge regression with the NTK and the same ridge.
func (n *Network) Train(ctx context.Context, task Task) (Outcome, error) {
	t := newTrainer(n, task)
	least, most, err := t.curvature(ctx)
	if err != nil || most == 0 {
		return Outcome{Converged: true}, err // with no gradient there is nothing to learn
	}
	// The network's own bending adds curvature. At a small α, a step that ignored it would switch every unit off.
	most += 4 * float64(n.HiddenLayers) * floats.Norm(t.Y.Data, 2) / n.Alpha * math.Sqrt(most/float64(n.Width))
	for !t.outcome.Converged && t.outcome.Steps < task.MaxSteps && ctx.Err() == nil {
		t.descend(ctx, least+task.Ridge, most+task.Ridge)
		most = 2*most + task.Ridge // if it blew up, the weights moved enough to steepen the loss
	}
	return t.outcome, ctx.Err()
}

type trainer struct {
	*Network
	Task
	pass
	// first is the first layer's output at the start, and overlap is inputs·inputsᵀ.
	first, overlap dense.Matrix
	outcome        Outcome
}

func newTrainer(n *Network, task Task) *trainer {
	points := len(task.Rows)
	task.Y = task.Y.Clone() // with no padding between rows
	t := &trainer{Network: n, Task: task, pass: n.newPass(points), overlap: dense.New(points, points)}
	n.enter(t.pass, task.Rows)
	n.inputs, t.first = t.in[0], t.out[0].Clone()
	dense.Mul(t.overlap, 1, n.inputs, n.inputs.T(), 0)
	if n.weights == nil {
		n.weights, n.velocity = make([]dense.Matrix, len(n.start)), make([]dense.Matrix, len(n.start))
		for l, w := range n.start[1:] {
			n.weights[l+1], n.velocity[l+1] = dense.New(w.Rows, w.Cols), dense.New(w.Rows, w.Cols)
		}
	}
	n.weights[0], n.velocity[0] = dense.New(points, n.Width), dense.New(points, n.Width)
	t.restart()
	return t
}

func (t *trainer) restart() {
	clear(t.weights[0].Data)
	clear(t.velocity[0].Data)
	for l := 1; l <= t.HiddenLayers; l++ {
		dense.Copy(t.weights[l], t.start[l])
	}
}

// outputs returns f at the training points.
func (t *trainer) outputs() dense.Matrix {
	dense.Copy(t.out[0], t.first)
	dense.Mul(t.out[0], 1, t.overlap, t.weights[0], 1)
	return t.forward(t.pass, t.weights)
}

// curvature returns the least positive and the largest eigenvalue of the
// network's own tangent kernel, for its first output.
func (t *trainer) curvature(ctx context.Context) (least, most float64, err error) {
	slope, points := t.outputs(), len(t.Rows)
	clear(slope.Data)
	for i := range points {
		slope.Set(i, 0, 1)
	}
	t.backward(t.pass)
	kernel, inputs, slopes := dense.New(points, points), dense.New(points, points), dense.New(points, points)
	for l := range t.in {
		dense.Mul(inputs, 1, t.in[l], t.in[l].T(), 0)
		dense.Mul(slopes, 1, t.out[l], t.out[l].T(), 0)
		floats.Mul(inputs.Data, slopes.Data)
		floats.Add(kernel.Data, inputs.Data)
	}
	values, _, err := factor.Project(ctx, kernel, dense.New(points, 1))
	if err != nil || values[0] <= 0 {
		return 0, 0, err
	}
	most = values[0]
	return slices.Min(slices.DeleteFunc(values, func(v float64) bool { return v < 1e-12*most })), most, nil
}

// descend takes steps until the predictions settle or the steps run out. If the
// loss blows up, it goes back to the starting weights and returns.
func (t *trainer) descend(ctx context.Context, least, most float64) {
	const blowUp = 2 // the residual of a linear model grows by less than √2
	prediction, size := dense.New(t.Y.Rows, t.Y.Cols), floats.Norm(t.Y.Data, 2)
	plan := newSchedule(least, most, size, len(prediction.Data))
	for ctx.Err() == nil {
		slope := t.outputs()
		t.predict(prediction, slope, t.Rows)
		if size > 0 && !(floats.Distance(prediction.Data, t.Y.Data, 2) <= blowUp*size) {
			t.restart()
			return
		}
		if t.outcome.Converged = size == 0 || plan.settled(prediction.Data); t.outcome.Converged || t.outcome.Steps == t.MaxSteps {
			return
		}
		floats.SubTo(slope.Data, prediction.Data, t.Y.Data)
		simd.Scale(1/t.Alpha, slope.Data)
		t.backward(t.pass)
		t.step(plan.rate, plan.momentum())
		t.outcome.Steps++
	}
}

// step sets velocity = momentum·velocity − rate·gradient, and adds it to the weights.
func (t *trainer) step(rate, momentum float64) {
	for l, weights := range t.weights {
		velocity := t.velocity[l]
		if l > 0 {
			dense.Mul(velocity, -rate, t.in[l].T(), t.out[l], momentum)
		}
		parallel.Rows(weights.Rows, weights.Cols, func(i int) {
			v, w := velocity.Row(i), weights.Row(i)
			if l == 0 {
				simd.Scale(momentum, v)
				simd.Axpy(-rate, t.out[0].Row(i), v)
			} else if t.Ridge > 0 {
				simd.Axpy(rate*t.Ridge, t.start[l].Row(i), v)
			}
			simd.Axpy(-rate*t.Ridge, w, v)
			simd.Axpy(1, v, w)
		})
	}
}
