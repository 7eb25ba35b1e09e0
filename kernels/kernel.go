package kernels

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/krr-toolkit/krr/schemas"
)

// Kernel is a kernel function with every parameter settled. Resolve and New make one, and JSON stores it.
type Kernel struct {
	options Options // with every parameter given, and none that depends on data
	form    form
}

var errUnresolved = errors.New("the kernel is empty; make one with kernels.Resolve or kernels.New")

// form is a family of kernels.
type form interface {
	// fill sets the entries of p.out.
	fill(ctx context.Context, p pairs) error
	// record sets the parameters as options of the step, and returns them in words.
	record(step *schemas.Step) string
}

// Input returns a dataset as the kernel takes it: tanimoto needs bits and counts as they were before standardising.
// Gram calls it. A caller of Resolve calls it first.
func (o Options) Input(data schemas.Dataset) schemas.Dataset {
	if o.Kernel == "tanimoto" && data.Validate() == nil {
		return data.Unscaled()
	}
	return data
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
	if features < 1 {
		return Kernel{}, fmt.Errorf("a kernel needs points with features, and these have %d", features)
	}
	return resolve(options, features, func(bool) (float64, error) { return median, nil })
}

func resolve(o Options, features int, median func(l1 bool) (float64, error)) (Kernel, error) {
	k := Kernel{options: Options{Kernel: o.name()}}
	switch settled := &k.options; o.name() {
	case "linear":
		k.form = linear{}
	case "cosine":
		k.form = cosine{}
	case "tanimoto":
		k.form = tanimoto{}
	case "poly":
		f := polynomial{valueOr(o.Gamma, 1/float64(features)), valueOr(o.Coef0, 1), valueOr(o.Degree, 3)}
		k.form, settled.Gamma, settled.Coef0, settled.Degree = f, &f.gamma, &f.coef0, &f.degree
	case "fourier":
		f := fourier{valueOr(o.Modes, DefaultModes)}
		k.form, settled.Modes = f, &f.modes
	case "ntk", "nngp":
		f := network{tangent: o.name() == "ntk", activation: cmp.Or(o.Activation, "relu"),
			layers: valueOr(o.HiddenLayers, defaultLayers), weight: valueOr(o.WeightStd, 1), bias: valueOr(o.BiasStd, 0)}
		k.form, settled.Activation, settled.HiddenLayers, settled.WeightStd, settled.BiasStd = f, f.activation, &f.layers, &f.weight, &f.bias
	default:
		f, err := newRadial(o, median)
		if err != nil {
			return Kernel{}, err
		}
		k.form, settled.Bandwidth.Value = f, f.bandwidth
	}
	return k, nil
}

// Name returns the kernel's name.
func (k Kernel) Name() string { return k.options.Kernel }

// Record adds the kernel to a step's options and summary.
func (k Kernel) Record(step *schemas.Step) {
	if k.form != nil {
		step.Set("kernel", k.Name())
		step.Sayf("%s kernel%s", k.Name(), k.form.record(step))
	}
}

// MarshalJSON writes the kernel's name and all its parameters.
func (k Kernel) MarshalJSON() ([]byte, error) {
	if k.form == nil {
		return nil, errUnresolved
	}
	return json.Marshal(k.options)
}

// UnmarshalJSON reads what MarshalJSON writes. A parameter that is missing, unknown or out of range is an error.
func (k *Kernel) UnmarshalJSON(text []byte) error {
	var o Options
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&o); err != nil {
		return fmt.Errorf("the stored kernel: %w", err)
	}
	read, err := New(o, 1, 0)
	if err != nil {
		return fmt.Errorf("the stored kernel: %w", err)
	}
	if !reflect.DeepEqual(read.options, o) {
		return fmt.Errorf("the stored kernel %s does not settle all its parameters", text)
	}
	*k = read
	return nil
}

// Matrix returns the kernel's value on every pair of rows of x. It is exactly symmetric.
func (k Kernel) Matrix(ctx context.Context, x schemas.Matrix) (schemas.Matrix, error) {
	return evaluate(ctx, k.fill, x, x, true)
}

// Between returns the kernel's value on row i of a and row j of b as entry (i, j).
func (k Kernel) Between(ctx context.Context, a, b schemas.Matrix) (schemas.Matrix, error) {
	return evaluate(ctx, k.fill, a, b, false)
}

func (k Kernel) fill(ctx context.Context, p pairs) error {
	if k.form == nil {
		return errUnresolved
	}
	return k.form.fill(ctx, p)
}
