//go:build !(cuda && linux)

package cuda

import "errors"

// Built reports whether this build can load CUDA.
const Built = false

func (library) load() error {
	return errors.New("this build has no CUDA support; on Linux, take the cuda archive or build with -tags cuda")
}
