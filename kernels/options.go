package kernels

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Options chooses a kernel. The zero value is the Laplace kernel at the median
// distance. Setting a field that the kernel does not use is an error.
type Options struct {
	// Kernel is one of Names. With r = ‖x−x′‖₂, D features and bandwidth σ:
	//
	//	laplace     exp(−r/σ)
	//	laplace-l1  exp(−‖x−x′‖₁/σ)
	//	rbf         exp(−r²/2σ²)
	//	matern32    (1 + z) exp(−z), z = √3 r/σ
	//	matern52    (1 + z + z²/3) exp(−z), z = √5 r/σ
	//	linear      x·x′/D
	//	poly        (γ x·x′ + c)ⁿ
	//	cosine      x·x′/‖x‖‖x′‖
	//	tanimoto    x·x′/(x·x + x′·x′ − x·x′)
	//	ntk, nngp   those of an infinitely wide, fully connected network
	//	fourier     Σ cos nπ(x−x′) for n = 1…Modes, on one feature
	Kernel    string    `json:"name,omitzero"`
	Bandwidth Bandwidth `json:"bandwidth,omitzero"`
	// Gamma is scikit-learn's γ: 1/2σ² for rbf and 1/σ for the Laplace kernels,
	// in place of Bandwidth. For poly it defaults to 1/D.
	Gamma        *float64 `json:"gamma,omitzero"`
	Degree       *int     `json:"degree,omitzero"`        // default 3
	Coef0        *float64 `json:"coef0,omitzero"`         // default 1
	HiddenLayers *int     `json:"hidden_layers,omitzero"` // default 2
	Activation   string   `json:"activation,omitzero"`    // relu, the default, or erf
	WeightStd    *float64 `json:"weight_std,omitzero"`    // default 1
	BiasStd      *float64 `json:"bias_std,omitzero"`      // default 0
	Modes        *int     `json:"modes,omitzero"`         // default 10
}

// Names lists the kernels, the default first.
func Names() []string {
	return []string{"laplace", "laplace-l1", "rbf", "matern32", "matern52", "linear", "poly", "cosine", "tanimoto", "ntk", "nngp", "fourier"}
}

func (o Options) name() string { return cmp.Or(o.Kernel, Names()[0]) }

// Validate returns the first thing wrong with the options, whatever the data.
func (o Options) Validate() error {
	if !slices.Contains(Names(), o.name()) {
		return fmt.Errorf("`Kernel` %q is not known; choose from %s", o.Kernel, strings.Join(Names(), ", "))
	}
	const positive, whole, notNegative = "a positive number", "1 or more", "0 or more"
	for _, option := range []struct {
		name, kernels string
		given, valid  bool
		want          string
	}{
		{"Bandwidth", "laplace, laplace-l1, rbf, matern32, matern52", o.Bandwidth != Bandwidth{}, above(&o.Bandwidth.Value, 0), positive},
		{"Gamma", "laplace, laplace-l1, rbf, poly", o.Gamma != nil, above(o.Gamma, 0), positive},
		{"Degree", "poly", o.Degree != nil, above(o.Degree, 0), whole},
		{"Coef0", "poly", o.Coef0 != nil, atLeastZero(o.Coef0), notNegative + ", or the kernel is not positive semidefinite"},
		{"HiddenLayers", "ntk, nngp", o.HiddenLayers != nil, above(o.HiddenLayers, 0) && *o.HiddenLayers <= maxLayers, fmt.Sprint("from 1 to ", maxLayers)},
		{"Activation", "ntk, nngp", o.Activation != "", o.Activation == "relu" || o.Activation == "erf", "relu or erf"},
		{"WeightStd", "ntk, nngp", o.WeightStd != nil, above(o.WeightStd, 0), positive},
		{"BiasStd", "ntk, nngp", o.BiasStd != nil, atLeastZero(o.BiasStd), notNegative},
		{"Modes", "fourier", o.Modes != nil, above(o.Modes, 0), whole},
	} {
		if option.given && !slices.Contains(strings.Split(option.kernels, ", "), o.name()) {
			return fmt.Errorf("`%s` does not apply to the %s kernel; leave it out, or use `Kernel` with %s", option.name, o.name(), option.kernels)
		}
		if option.given && !option.valid {
			return fmt.Errorf("`%s` must be %s", option.name, option.want)
		}
	}
	if o.Gamma != nil && o.Bandwidth != (Bandwidth{}) {
		return fmt.Errorf("`Gamma` and `Bandwidth` both set the width of the %s kernel; give one", o.name())
	}
	return nil
}

// above reports whether a value is given, finite and more than the bound.
func above[T int | float64](v *T, bound T) bool {
	return v != nil && *v > bound && !math.IsInf(float64(*v), 0)
}

func atLeastZero(v *float64) bool { return above(v, 0) || v != nil && *v == 0 }

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// Bandwidth is a length, or a multiple of the median distance between training
// rows that differ. The zero value is that median.
type Bandwidth struct {
	Value    float64
	OfMedian bool
}

// UnmarshalText reads "median", a number, or a multiple of the median such as "0.5x".
func (b *Bandwidth) UnmarshalText(text []byte) error {
	number, ofMedian := strings.CutSuffix(string(text), "x")
	if string(text) == "median" {
		number, ofMedian = "1", true
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !above(&value, 0) {
		return fmt.Errorf(`%q is not a bandwidth; give "median", a positive number, or a multiple of the median such as 0.5x`, text)
	}
	*b = Bandwidth{value, ofMedian}
	return nil
}

// MarshalText writes what UnmarshalText reads, with every digit.
func (b Bandwidth) MarshalText() ([]byte, error) {
	if b == (Bandwidth{}) {
		return []byte("median"), nil
	}
	text := strconv.AppendFloat(nil, b.Value, 'g', -1, 64)
	if b.OfMedian {
		text = append(text, 'x')
	}
	return text, nil
}
