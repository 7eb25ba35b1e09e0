package kernels

import (
	"context"
	"fmt"
	"math"

	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

const defaultLayers, maxLayers = 2, 1000

// network is the kernels of an infinitely wide, fully connected network: the
// covariance S of its output (nngp) and its tangent kernel T (ntk), as
// neural-tangents defines them. From S = x·x′/D and T = 0 comes a dense layer,
//
//	S ← w²S + b²,   T ← S + w²T
//
// and then an activation and a dense layer for each hidden layer.
type network struct {
	tangent      bool
	activation   string
	layers       int
	weight, bias float64
}

func (n network) record(step *schemas.Step) string {
	step.Set("hidden-layers", n.layers)
	step.Set("activation", n.activation)
	step.Set("weight-std", n.weight)
	step.Set("bias-std", n.bias)
	return fmt.Sprintf(", hidden layers %d (%s), weight std %g, bias std %g", n.layers, n.activation, n.weight, n.bias)
}

// layer describes each point after one dense layer: its length √S(x, x), and
// the parts of that length, as a unit vector, that the weights and the bias give.
type layer struct{ length, weights, bias []float64 }

// trace follows each point through the dense layers.
func (n network) trace(x points) ([]layer, error) {
	layers := make([]layer, n.layers+1)
	for l := range layers {
		layers[l] = layer{make([]float64, x.Rows), make([]float64, x.Rows), make([]float64, x.Rows)}
	}
	for i, square := range x.squares {
		s := square / float64(x.Cols)
		for _, at := range layers {
			passed := n.weight * math.Sqrt(s)
			at.length[i], at.weights[i] = passed, 1
			if n.bias > 0 {
				at.length[i] = math.Hypot(passed, n.bias)
				at.weights[i], at.bias[i] = passed/at.length[i], n.bias/at.length[i]
			}
			if s = at.length[i] * at.length[i]; overflows(s) {
				return nil, fmt.Errorf("row %d: the network's kernel overflows; lower `WeightStd`, `BiasStd` or `HiddenLayers`, or rescale the features", x.first+i+1)
			}
			s = n.activate(s)
		}
	}
	return layers, nil
}

// activate returns S(x, x) after the activation.
func (n network) activate(s float64) float64 {
	if n.activation == "erf" {
		return 2 / math.Pi * math.Atan2(2*s, math.Sqrt(1+4*s))
	}
	return s / 2
}

func (n network) fill(ctx context.Context, p pairs) error {
	a, b, err := both(p.symmetric, p.a, p.b, n.trace)
	if err != nil {
		return err
	}
	propagate := n.relu
	if n.activation == "erf" {
		propagate = n.erf
	}
	return p.angles(ctx, func(theta angles, space *scratch, i, j int) {
		r := run{a, b, i, j, len(theta.minus)}
		if n.bias > 0 {
			r.addBias(0, theta)
		}
		propagate(r, theta, space)
	})
}

// run is point i of a against count points of b, from j on.
type run struct {
	a, b        []layer
	i, j, count int
}

func (r run) others(values []float64) []float64 { return values[r.j:][:r.count] }

// addBias turns the angles as the bias of dense layer l does. Every term is positive, so none cancels.
func (r run) addBias(l int, theta angles) {
	weights, bias, biases := r.a[l].weights[r.i], r.a[l].bias[r.i], r.others(r.b[l].bias)
	minus, plus := theta.minus[:len(biases)], theta.plus[:len(biases)]
	for k, other := range r.others(r.b[l].weights) {
		kept, gap, apart, together := weights*other, weights-other, bias-biases[k], bias+biases[k]
		minus[k] = kept*minus[k] + (gap*gap+apart*apart)/2
		plus[k] = kept*plus[k] + (gap*gap+together*together)/2
	}
}

// relu carries the angle through the layers, and t = T − S over the two lengths.
func (n network) relu(r run, theta angles, space *scratch) {
	t := space[1][:r.count]
	clear(t)
	for l := 1; l <= n.layers; l++ {
		simd.ReLU(theta.minus, theta.plus, t)
		if n.bias > 0 {
			r.addBias(l, theta)
			simd.Multiply(r.a[l].weights[r.i], r.others(r.b[l].weights), t)
		}
	}
	out := theta.minus
	simd.Affine(out, -1, out, 1) // cos θ
	if n.tangent {
		simd.Axpy(1, t, out)
	}
	simd.Multiply(r.a[n.layers].length[r.i], r.others(r.b[n.layers].length), out)
}

// erf carries S and T through the layers. With s and s′ the squared lengths, the activation is
//
//	h = √(1 + 2(s + s′) + 4(ss′ − S²)),   S ← (2/π) atan2(2S, h),   T ← 4T/πh    (Williams 1996)
func (n network) erf(r run, theta angles, space *scratch) {
	s, area, h, t := space[1][:r.count], space[2][:r.count], space[3][:r.count], space[4][:r.count]
	for k, other := range r.others(r.b[0].length) {
		lengths := r.a[0].length[r.i] * other
		s[k], area[k] = lengths*(theta.plus[k]-theta.minus[k])/2, lengths*lengths*(theta.minus[k]*theta.plus[k])
	}
	copy(t, s)
	w2, b2 := n.weight*n.weight, n.bias*n.bias
	for l := 1; l <= n.layers; l++ {
		own := r.a[l-1].length[r.i]
		for k, other := range r.others(r.b[l-1].length) {
			h[k] = 0.25 + (float64(own*own)+float64(other*other))/2 + area[k] // (h/2)², unfused so as to be symmetric
		}
		simd.Sqrt(h)
		simd.Atan2(s, s, h)
		own = r.a[l].length[r.i]
		for k, other := range r.others(r.b[l].length) {
			s[k] = w2*(2/math.Pi)*s[k] + b2
			t[k] = s[k] + w2*(2/math.Pi)*t[k]/h[k]
			area[k] = math.Abs((own*other - s[k]) * (own*other + s[k]))
		}
	}
	if !n.tangent {
		t = s
	}
	copy(theta.minus, t)
}
