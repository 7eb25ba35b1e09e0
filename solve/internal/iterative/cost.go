package iterative

import (
	"fmt"
	"math"
	"runtime"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/simd"
)

// The rank of the preconditioner grows while the solver fails to converge. These bound
// the ranks and the factorisations that it tries, and so the time that it takes to give up.
const rankGrowth, maxRank, maxDirect = 3, 8000, 32000

// shape is what the cost of a system depends on.
type shape struct{ points, features, outputs int }

func (s shape) firstRank() int {
	return max(1, min(int(7*math.Sqrt(float64(s.points))), s.points/4, 3000))
}

// steps returns about the number of products with K that a fit takes. It grows once the rank no longer does.
func (s shape) steps() float64 { return 30 * math.Sqrt(max(1, float64(s.points)/1e5)) }

func (s shape) entries() float64 { return float64(s.points) * float64(s.points) / 2 }

// kernelFlops is the cost of one evaluation of the triangle. An exponential and a root take about as long as 100 flops.
func (s shape) kernelFlops() float64 { return s.entries() * float64(2*s.features+100) }

// stepFlops is the cost of a product with the kept triangle in single precision. Reading an entry takes about as long as 15 flops.
func (s shape) stepFlops() float64 { return s.entries() * float64(2*s.outputs+15) }

func (s shape) preconditionerFlops(rank int) float64 {
	return 2 * float64(s.points) * float64(rank) * float64(rank+s.features+clusterSize)
}

// patience returns the steps that cost as much as the next method, or as many as are worth trying if there is none.
func (s shape) patience(rank int, p precision) int {
	next := rankGrowth * rank
	if next > maxRank && s.points > maxDirect {
		return 200
	}
	steps := s.preconditionerFlops(min(next, s.points/2)) / s.stepFlops()
	if p == double {
		steps /= 2
	}
	return int(min(max(steps, 40), 200))
}

// iterativeBytes is the memory of conjugate gradients, beside the points and the tiles that are kept.
func (s shape) iterativeBytes(rank int) float64 {
	n, cluster, width := s.points+side, min(s.points, clusterSize), s.outputs+simd.Lanes
	preconditioner := job.Doubles(n, rank/2+cluster) + job.Doubles(rank, rank+s.features)
	vectors := job.Doubles(n, 8*s.outputs+16) + job.Doubles(n, width)*(2+2*float64(rank)/float64(clusterSize))
	singleFeatures := job.Doubles(n, s.features) / 2
	scratch := job.Doubles(cluster, s.features+2*rank) + job.Doubles(side, 3*side+5*s.outputs)
	return preconditioner + vectors + singleFeatures + float64(runtime.GOMAXPROCS(0))*scratch
}

// directBytes is the memory of a factorisation, which may have to be by eigenvectors unless the ridge is clear of rounding.
func (s shape) directBytes(definite bool) float64 {
	bytes := job.Doubles(s.points, s.points+4*s.outputs+64) + 1e6*float64(runtime.GOMAXPROCS(0))
	if !definite {
		bytes += factor.EigenBytes(s.points)
	}
	return bytes
}

// Need returns the least memory in which Predict can work, the inputs included, and roughly its arithmetic if all of K is kept.
func Need(points, features, outputs, tests int) job.Need {
	s := shape{points, features, outputs}
	need := job.Need{
		Task:   fmt.Sprintf("a fit to %s rows", humanize.Comma(int64(points))),
		Bytes:  s.iterativeBytes(s.firstRank()),
		Flops:  s.preconditionerFlops(s.firstRank()) + s.steps()*s.stepFlops(),
		Remedy: "try `Subsample` N for fewer rows",
	}
	if points <= directSize {
		need.Bytes, need.Flops = min(need.Bytes, s.directBytes(true)), math.Pow(float64(points), 3)/3
	}
	need.Bytes += job.Doubles(points+tests, features+2*outputs)
	need.Flops += s.kernelFlops() + 2*float64(points)*float64(tests)*float64(features+50)
	return need
}

// Flops returns roughly the arithmetic of a fit in that much memory, in which some of K may have to be evaluated at every step.
func Flops(points, features, outputs int, memory float64) float64 {
	s, need := shape{points, features, outputs}, Need(points, features, outputs, 0)
	kept := min(max(0, memory-need.Bytes)/(4*s.entries()), 1)
	return need.Flops + (1-kept)*s.steps()*s.kernelFlops()
}
