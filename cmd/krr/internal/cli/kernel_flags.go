package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/solve"
)

// kernelFlags are kernels.Options, for every command that makes a kernel.
type kernelFlags struct {
	Kernel       string     `group:"Kernel" placeholder:"laplace" help:"laplace, laplace-l1, rbf, matern32, matern52, linear, poly, cosine, tanimoto, ntk, nngp or fourier. Or best, which also finds the bandwidth and ridge. run compares a list."`
	Bandwidth    bandwidths `group:"Kernel" placeholder:"median" help:"A length, a multiple such as 0.5x of the median distance between training rows, or best. run compares a list."`
	Gamma        *float64   `group:"Kernel" placeholder:"X" help:"scikit-learn's gamma, in place of --bandwidth. For poly it defaults to 1/features."`
	Degree       *int       `group:"Kernel" placeholder:"3" help:"For poly: the power."`
	Coef0        *float64   `group:"Kernel" name:"coef0" placeholder:"1" help:"For poly: the constant term."`
	HiddenLayers *int       `group:"Kernel" placeholder:"2" help:"For ntk and nngp: the network's hidden layers."`
	Activation   string     `group:"Kernel" placeholder:"relu" help:"For ntk and nngp: relu or erf."`
	WeightStd    *float64   `group:"Kernel" placeholder:"1" help:"For ntk and nngp: the weights' standard deviation."`
	BiasStd      *float64   `group:"Kernel" placeholder:"0" help:"For ntk and nngp: the biases' standard deviation."`
	Modes        *int       `group:"Kernel" placeholder:"10" help:"For fourier: the number of frequencies."`
}

func (f kernelFlags) given() bool { return f != kernelFlags{} }

// each returns the options of every kernel in the lists.
func (f kernelFlags) each() ([]kernels.Options, error) {
	names := strings.Split(strings.ReplaceAll(f.Kernel, " ", ""), ",")
	if len(names) > 1 && slices.Contains(names, "") {
		return nil, usagef("--kernel %q has an empty name; write a list as laplace,rbf", f.Kernel)
	}
	widths, _ := f.Bandwidth.values()
	each, err := kernels.Options{Gamma: f.Gamma, Degree: f.Degree, Coef0: f.Coef0, HiddenLayers: f.HiddenLayers,
		Activation: f.Activation, WeightStd: f.WeightStd, BiasStd: f.BiasStd, Modes: f.Modes}.Each(names, widths)
	return each, asUsage(err)
}

// searchOptions returns the options of one kernel, which may be left to a search.
func (f kernelFlags) searchOptions() (kernels.Options, error) {
	each, err := f.each()
	if err == nil && len(each) > 1 {
		err = usagef("only run compares a list of kernels or bandwidths, and not with --by; give one of each")
	}
	if err != nil {
		return kernels.Options{}, err
	}
	return each[0], nil
}

// options is searchOptions for a command that makes no search.
func (f kernelFlags) options() (kernels.Options, error) {
	options, err := f.searchOptions()
	return options, cmp.Or(err, asUsage(options.Validate()))
}

// bandwidths is a flag that takes a list of bandwidths, or of ranges such as 0.25x:4x:5. It stays text, so that flags can be compared.
type bandwidths string

func (b *bandwidths) UnmarshalText(text []byte) error {
	*b = bandwidths(text)
	_, err := b.values()
	return err
}

func (b bandwidths) values() (list []kernels.Bandwidth, err error) {
	if b == "" {
		return nil, nil
	}
	for item := range strings.SplitSeq(string(b), ",") {
		parts := strings.Split(strings.TrimSpace(item), ":")
		var ends [2]kernels.Bandwidth
		for i, part := range parts[:min(2, len(parts))] {
			if err := ends[i].UnmarshalText([]byte(part)); err != nil {
				return nil, err
			}
		}
		if len(parts) == 1 {
			list = append(list, ends[0])
			continue
		}
		values, err := parseItem(strings.ReplaceAll(item, "x", ""))
		if err != nil || ends[0].OfMedian != ends[1].OfMedian {
			return nil, fmt.Errorf("%q is no range; write FIRST:LAST:COUNT, such as 0.25x:4x:5 or 1:100:3", item)
		}
		for _, v := range values {
			list = append(list, kernels.Bandwidth{Value: v, OfMedian: ends[0].OfMedian})
		}
	}
	return list, nil
}

// searchMetricFlag is for the commands that have no other use for a metric.
type searchMetricFlag struct {
	Metric string `group:"Kernel" placeholder:"NAME" help:"What best goes by: accuracy, balanced-accuracy or auc for classes; rmse, mae or r2 for targets (default: accuracy or rmse)."`
}

func (f searchMetricFlag) checkMetric(kernel kernels.Options) error {
	if f.Metric != "" && !kernel.Searches() {
		return usagef("--metric is what --kernel best and --bandwidth best go by; add one, or leave it out")
	}
	return asUsage(solve.SearchOptions{Metric: f.Metric}.Validate())
}
