package solve

import (
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/cuda"
	"github.com/krr-toolkit/krr/internal/device"
)

func TestWithDevice(t *testing.T) {
	if ctx, err := WithDevice(t.Context(), "cpu"); err != nil || device.For(ctx, 1e6) != nil {
		t.Errorf("the CPU is not chosen: %v", err)
	}
	refusals := map[string]string{"gpu": "must be cpu or cuda", "": "must be cpu or cuda"}
	if !cuda.Built {
		refusals["cuda"] = "this build has no CUDA support"
	}
	for name, want := range refusals {
		if _, err := WithDevice(t.Context(), name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}
