package kernels

import (
	"cmp"
	"context"
	"fmt"

	"github.com/krr-toolkit/krr/schemas"
)

// Kernel is a kernel function with every parameter settled. Resolve and New make one.
type Kernel struct {
	name string
	form form
}

// form is a family of kernels.
type form interface {
	// fill sets the entries of p.out.
	fill(ctx context.Context, p pairs) error
	// record sets the parameters as options of the step, and returns them in words.
	record(step *schemas.Step) string
}

// Resolve returns the kernel that the options mean on a dataset, whose
// training rows give the median distance.
func Resolve(ctx context.Context, data schemas.Dataset, options Options) (Kernel, error) {
	if err := cmp.Or(options.Validate(), data.Validate()); err != nil {
		return Kernel{}, err
	}
	return resolve(options, data.X.Cols, func(l1 bool) (float64, error) {
		return medianDistance(ctx, data.X, data.OriginalMeasure().Support(), l1)
	})
}

// New is Resolve without a dataset, for points with that many features whose
// median distance is known. A median of 0 means that no two differ.
func New(options Options, features int, median float64) (Kernel, error) {
	if err := options.Validate(); err != nil {
		return Kernel{}, err
	}
	return resolve(options, features, func(bool) (float64, error) { return median, nil })
}

func resolve(o Options, features int, median func(l1 bool) (float64, error)) (Kernel, error) {
	k := Kernel{name: o.name()}
	var err error
	switch k.name {
	case "linear":
		k.form = linear{}
	case "poly":
		k.form = polynomial{valueOr(o.Gamma, 1/float64(features)), valueOr(o.Coef0, 1), valueOr(o.Degree, 3)}
	case "fourier":
		k.form = fourier{valueOr(o.Modes, DefaultModes)}
	case "ntk", "nngp":
		k.form = network{tangent: k.name == "ntk", activation: cmp.Or(o.Activation, "relu"),
			layers: valueOr(o.HiddenLayers, defaultLayers), weight: valueOr(o.WeightStd, 1), bias: valueOr(o.BiasStd, 0)}
	default:
		k.form, err = newRadial(o, median)
	}
	return k, err
}

// Name returns the kernel's name.
func (k Kernel) Name() string { return k.name }

// Record adds the kernel to a step's options and summary.
func (k Kernel) Record(step *schemas.Step) {
	step.Set("kernel", k.name)
	step.Sayf("%s kernel%s", k.name, k.form.record(step))
}

// Matrix returns the kernel's value on every pair of rows of x. It is exactly symmetric.
func (k Kernel) Matrix(ctx context.Context, x schemas.Matrix) (schemas.Matrix, error) {
	return evaluate(ctx, k.form.fill, x, x, true)
}

// Between returns the kernel's value on row i of a and row j of b as entry (i, j).
func (k Kernel) Between(ctx context.Context, a, b schemas.Matrix) (schemas.Matrix, error) {
	if a.Cols != b.Cols {
		return schemas.Matrix{}, fmt.Errorf("one set of points has %d features and the other has %d", a.Cols, b.Cols)
	}
	return evaluate(ctx, k.form.fill, a, b, false)
}
