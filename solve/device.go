package solve

import (
	"context"

	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/job"
)

// WithDevice returns a context under which the heavy steps of [Eigen], [Run], [Fit] and [Optimize] run on the
// named device: cpu, or cuda for an NVIDIA GPU. That needs Linux, CUDA 13 and the build tag cuda, and the error
// says which is missing. Small matrices stay on the CPU. A step that the GPU cannot take is an error of its stage.
func WithDevice(ctx context.Context, name string) (context.Context, error) {
	ctx = job.OrBackground(ctx)
	return device.With(ctx, name)
}
