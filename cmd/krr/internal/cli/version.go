package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/krr-toolkit/krr/internal/cuda"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// version names the module's version, which Go takes from the tag or commit, and what this build runs on.
func version() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	var gpu string
	if cuda.Built {
		gpu = ", cuda"
	}
	return fmt.Sprintf("krr %s (table format %d, %s/%s, %s%s)",
		cmp.Or(module, "(devel)"), schemas.Version, runtime.GOOS, runtime.GOARCH, simd.Active, gpu)
}
