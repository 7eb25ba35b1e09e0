package cli

import (
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

// precomputedFlag names a matrix to take in place of a kernel.
type precomputedFlag struct {
	Precomputed string `group:"Kernel" placeholder:"FILE" help:"Take the matrix from this npy or Parquet file, with a row for each row of the dataset, if there is one."`
}

func (f precomputedFlag) check(kernel kernelFlags) error {
	if f.Precomputed != "" && kernel.given() {
		return usagef("--precomputed takes the matrix as it is, so the kernel's flags do not apply; leave them out")
	}
	return nil
}

// read returns the matrix with the points of data, which may be nil.
func (f precomputedFlag) read(s *shell, data *schemas.Dataset) (schemas.Gram, error) {
	gram, err := withInput(f.Precomputed, func(in *file.Input) (schemas.Gram, error) {
		k, single, err := source.ReadMatrix(s.ctx, in)
		if err != nil {
			return schemas.Gram{}, err
		}
		return kernels.Precomputed(s.ctx, k, single, data)
	})
	if err == nil {
		gram.History[len(gram.History)-1].Set("precomputed", f.Precomputed)
	}
	return gram, err
}
