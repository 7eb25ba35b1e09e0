//go:build cuda && linux

package cuda

import (
	"fmt"

	"github.com/ebitengine/purego"
)

// Built reports whether this build can load CUDA.
const Built = true

func (l library) load() error {
	handle, err := purego.Dlopen(l.file, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return fmt.Errorf("%w; install CUDA 13, or add its lib folder to LD_LIBRARY_PATH", err)
	}
	for function, name := range l.symbols {
		symbol, err := purego.Dlsym(handle, name)
		if err != nil {
			return fmt.Errorf("%w; install CUDA 13", err)
		}
		purego.RegisterFunc(function, symbol)
	}
	return nil
}
