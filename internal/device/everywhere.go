//go:build cudatest

package device

import "github.com/krr-toolkit/krr/internal/cuda"

// Under this tag, a test that chooses no device runs all its steps on the GPU, however small they are.
func init() {
	unchosen = func() choice {
		gpu, err := cuda.Open()
		if err != nil {
			panic(err)
		}
		return choice{gpu, 1}
	}
}
