package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

// Options chooses a kernel. The zero value is the Laplace kernel at the median
// distance. Setting a field that the kernel does not use is an error.
type Options struct {
	// Kernel is one of Names, or Best. With r = ‖x−x′‖₂, D features and bandwidth σ:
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

// Best is a Kernel of [Options] that asks for the kernel and bandwidth of lowest held-out error. The stages of package solve find them.
const Best = "best"

// Searches reports whether the options leave the kernel or its bandwidth to a search.
func (o Options) Searches() bool { return o.Kernel == Best || o.Bandwidth.Best }

// Validate returns the first thing wrong with the options, whatever the data. They must not need a search.
func (o Options) Validate() error {
	if err := o.ValidateSearch(); err != nil || !o.Searches() {
		return err
	}
	return errors.New("the best kernel and bandwidth are found by held-out error on labelled rows, and no such search is made here; name the `Kernel` and the `Bandwidth`")
}

// ValidateSearch is Validate for a stage that can search.
func (o Options) ValidateSearch() error {
	if o.Kernel != Best && !slices.Contains(Names(), o.name()) {
		return fmt.Errorf("`Kernel` %q is not known; choose from %s, or best", o.Kernel, strings.Join(Names(), ", "))
	}
	for _, p := range o.parameters() {
		if p.given && !p.appliesTo(o.name()) {
			return fmt.Errorf("`%s` does not apply to the %s kernel; leave it out, or use `Kernel` with %s", p.name, o.name(), p.kernels)
		}
		if p.given && !p.valid {
			return fmt.Errorf("`%s` must be %s", p.name, p.want)
		}
	}
	if o.Gamma != nil && o.Bandwidth != (Bandwidth{}) {
		return fmt.Errorf("`Gamma` and `Bandwidth` both set the width of the %s kernel; give one", o.name())
	}
	return nil
}

// parameter describes a field of Options.
type parameter struct {
	name, kernels string
	given, valid  bool
	want          string
}

func (p parameter) appliesTo(kernel string) bool {
	return slices.Contains(strings.Split(p.kernels, ", "), kernel)
}

func (o Options) parameters() []parameter {
	const positive, whole, notNegative = "a positive number", "1 or more", "0 or more"
	return []parameter{
		{"Bandwidth", "laplace, laplace-l1, rbf, matern32, matern52, best", o.Bandwidth != Bandwidth{},
			o.Bandwidth == Bandwidth{Best: true} || !o.Bandwidth.Best && above(&o.Bandwidth.Value, 0), "a positive number, or else best"},
		{"Gamma", "laplace, laplace-l1, rbf, poly", o.Gamma != nil, above(o.Gamma, 0), positive},
		{"Degree", "poly", o.Degree != nil, above(o.Degree, 0), whole},
		{"Coef0", "poly", o.Coef0 != nil, atLeastZero(o.Coef0), notNegative + ", or the kernel is not positive semidefinite"},
		{"HiddenLayers", "ntk, nngp", o.HiddenLayers != nil, above(o.HiddenLayers, 0) && *o.HiddenLayers <= maxLayers, fmt.Sprint("from 1 to ", maxLayers)},
		{"Activation", "ntk, nngp", o.Activation != "", o.Activation == "relu" || o.Activation == "erf", "relu or erf"},
		{"WeightStd", "ntk, nngp", o.WeightStd != nil, above(o.WeightStd, 0), positive},
		{"BiasStd", "ntk, nngp", o.BiasStd != nil, atLeastZero(o.BiasStd), notNegative},
		{"Modes", "fourier", o.Modes != nil, above(o.Modes, 0), whole},
	}
}

// Each returns the options with each of the kernels at each of the bandwidths, without repeats. An empty list stands for the
// options' own value. A kernel takes only the parameters that apply to it, and it is an error if one applies to none.
func (o Options) Each(names []string, bandwidths []Bandwidth) (each []Options, err error) {
	if len(names) == 0 {
		names = []string{o.Kernel}
	}
	if len(bandwidths) == 0 {
		bandwidths = []Bandwidth{o.Bandwidth}
	}
	for _, name := range names {
		for _, bandwidth := range bandwidths {
			one := o
			one.Kernel, one.Bandwidth = name, bandwidth
			for _, p := range one.parameters() {
				if !p.appliesTo(one.name()) && slices.ContainsFunc(names, p.appliesTo) {
					reflect.ValueOf(&one).Elem().FieldByName(p.name).SetZero()
				}
			}
			if err := one.ValidateSearch(); err != nil {
				return nil, err
			}
			if !slices.Contains(each, one) {
				each = append(each, one)
			}
		}
	}
	return each, nil
}

// Median returns the median distance that [Resolve] finds for the options' kernel on a dataset. With [New], it serves many bandwidths.
func (o Options) Median(ctx context.Context, data schemas.Dataset) (float64, error) {
	if err := data.Validate(); err != nil {
		return 0, err
	}
	return medianDistance(ctx, data.X, data.OriginalMeasure().Support(), o.Kernel == "laplace-l1")
}

// Bandwidth returns the bandwidth of a kernel that has one, as a length, and otherwise 0.
func (k Kernel) Bandwidth() float64 { return k.options.Bandwidth.Value }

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
	// Best, in place of a value, asks for the bandwidth of lowest held-out error.
	Best bool
}

// UnmarshalText reads "median", "best", a number, or a multiple of the median such as "0.5x".
func (b *Bandwidth) UnmarshalText(text []byte) error {
	if string(text) == Best {
		*b = Bandwidth{Best: true}
		return nil
	}
	number, ofMedian := strings.CutSuffix(string(text), "x")
	if string(text) == "median" {
		number, ofMedian = "1", true
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !above(&value, 0) {
		return fmt.Errorf(`%q is not a bandwidth; give "median", "best", a positive number, or a multiple of the median such as 0.5x`, text)
	}
	*b = Bandwidth{Value: value, OfMedian: ofMedian}
	return nil
}

// MarshalText writes what UnmarshalText reads, with every digit.
func (b Bandwidth) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

func (b Bandwidth) String() string {
	text := strconv.FormatFloat(b.Value, 'g', -1, 64)
	switch {
	case b.Best:
		return Best
	case b == Bandwidth{}:
		return "median"
	case b.OfMedian:
		return text + "x"
	}
	return text
}
