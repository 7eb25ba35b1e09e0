package cli

import (
	"github.com/krr-toolkit/krr/kernels"
)

// kernelFlags are kernels.Options, for every command that makes a kernel.
type kernelFlags struct {
	Kernel       string            `group:"Kernel" placeholder:"laplace" help:"laplace, laplace-l1, rbf, matern32, matern52, linear, poly, cosine, tanimoto, ntk, nngp or fourier."`
	Bandwidth    kernels.Bandwidth `group:"Kernel" placeholder:"median" help:"A length, or a multiple such as 0.5x of the median distance between training rows."`
	Gamma        *float64          `group:"Kernel" placeholder:"X" help:"scikit-learn's gamma, in place of --bandwidth. For poly it defaults to 1/features."`
	Degree       *int              `group:"Kernel" placeholder:"3" help:"For poly: the power."`
	Coef0        *float64          `group:"Kernel" name:"coef0" placeholder:"1" help:"For poly: the constant term."`
	HiddenLayers *int              `group:"Kernel" placeholder:"2" help:"For ntk and nngp: the network's hidden layers."`
	Activation   string            `group:"Kernel" placeholder:"relu" help:"For ntk and nngp: relu or erf."`
	WeightStd    *float64          `group:"Kernel" placeholder:"1" help:"For ntk and nngp: the weights' standard deviation."`
	BiasStd      *float64          `group:"Kernel" placeholder:"0" help:"For ntk and nngp: the biases' standard deviation."`
	Modes        *int              `group:"Kernel" placeholder:"10" help:"For fourier: the number of frequencies."`
}

func (f kernelFlags) given() bool { return f != kernelFlags{} }

func (f kernelFlags) options() (kernels.Options, error) {
	options := kernels.Options(f)
	return options, asUsage(options.Validate())
}
