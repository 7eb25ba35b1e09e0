package iterative

import (
	"context"
	"math"
	"runtime"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/job"
)

// NeedOn is Need on the context's device. A GPU factorises a system of any size, which the host must then hold whole.
func NeedOn(ctx context.Context, points, features, outputs, tests int) job.Need {
	need := Need(points, features, outputs, tests)
	if s := (shape{points, features, outputs}); device.For(ctx, points) != nil {
		need.Bytes = s.directBytes(true) + job.Doubles(points+tests, features+2*outputs)
		need.Flops = math.Pow(float64(points), 3)/3 + s.kernelFlops()
		need.Remedy = "try `Device` cpu, which needs less, or `Subsample` N for fewer rows"
	}
	return need
}

// admit refuses, before any work, a system that the host or the GPU cannot hold.
func admit(ctx context.Context, points, features, outputs int) error {
	need := NeedOn(ctx, points, features, outputs, 0)
	if gpu := device.For(ctx, points); gpu != nil {
		if err := gpu.Admit(ctx, need.Task, job.Doubles(points, points)); err != nil {
			return err
		}
	}
	return job.Admit(ctx, need)
}

// factoriseOnGPU has no other method to turn to, so too little memory is an error.
func factoriseOnGPU(ctx context.Context, s system, bytes float64) (dense.Matrix, error) {
	runtime.GC() // the matrix of the system before makes room
	need := NeedOn(ctx, s.x.Rows, s.x.Cols, s.y.Rows, 0)
	need.Bytes = held() + bytes
	if err := job.Admit(ctx, need); err != nil {
		return dense.Matrix{}, err
	}
	return s.factorise(ctx)
}
