package search

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/factor"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/holdout"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// Candidate is a kernel with its held-out losses at its best ridge.
type Candidate struct {
	Kernel          kernels.Options
	Ridge           float64
	Squared, Metric Loss
}

// Kernels is a search for the kernel of lowest held-out loss. Every candidate has a diagonal of ones, so they share their ridges.
type Kernels struct {
	// Asked leaves the kernel or its bandwidth to the search.
	Asked kernels.Options
	// Sample holds the points of [Sample] with their features, and Median gives the median distance of all the rows.
	Sample schemas.Dataset
	Median func(kernels.Options) (float64, error)
	Metric metric.Metric
	// Each candidate takes the best of the Ridges, and the default kernel is also scored at DefaultRidge, which is one of them.
	Ridges       []float64
	DefaultRidge float64
	Noise        float64
	Seed         uint64
}

// Result is what a search found.
type Result struct {
	Best, Default Candidate
	Tried         []Candidate
	Optimism      Optimism
	// Metric is the one asked for, or the squared error if that is not defined on the tested rows.
	Metric metric.Metric
}

// AllRidges returns the ridges among which a candidate finds its best: two a decade, from 10⁻⁸ to 100.
func AllRidges() (ridges []float64) {
	for half := -16; half <= 4; half++ {
		ridges = append(ridges, math.Pow10(half>>1)*math.Sqrt(math.Pow10(half&1)))
	}
	return ridges
}

// KernelsNeed returns the cost of a search that trains on some of so many points, with one candidate scored at a time.
func KernelsNeed(asked kernels.Options, trained, points, features, outputs, ridges int) job.Need {
	const usualBandwidths = 5
	n, kinds := float64(trained), 1
	if asked.Kernel == kernels.Best {
		kinds = len(radial)
	}
	each := min(float64(ridges)*2/3, 4) * n * n * n
	return job.Need{Bytes: 2*job.Doubles(points, points+features) + candidateBytes(trained, points, outputs, ridges),
		Flops: float64(kinds*usualBandwidths)*each + 3*float64(points)*float64(points)*float64(features)}
}

// candidateBytes allows for eigenvectors, which groups need.
func candidateBytes(trained, points, outputs, ridges int) float64 {
	return job.Doubles(points, points+3*ridges*outputs) + job.Doubles(trained, trained) + factor.EigenBytes(trained)
}

// radial lists the kernels that have a bandwidth. An exact tie goes to the first.
var radial = []string{"laplace", "laplace-l1", "matern32", "matern52", "rbf"}

// Bandwidths are multiples of the median. They start at firstMultiples, and go on by factors of 2, up to widest either way.
var firstMultiples = []float64{1, 0.5, 2}

const (
	widest = 1024
	// edgeGain is the share of the loss that makes another bandwidth worth trying.
	edgeGain = 3e-3
	// embedding is the fewest features among which directions alone may serve.
	embedding = 32
)

// searcher is a search under way.
type searcher struct {
	Kernels
	scorer
	distances map[bool]distances // by whether they are L1
	tried     []Candidate
	usual     Candidate
}

type distances struct {
	dense.Matrix
	median float64
}

// Run scores the first candidates, widens each kernel's bandwidths for as long as that gains, and then tries between those beside the best.
func (k Kernels) Run(ctx context.Context) (Result, error) {
	task := fits.NewTask(k.Sample.Points)
	task.Noise = k.Noise
	s := &searcher{Kernels: k, scorer: newScorer(task, k.Metric, k.Seed), distances: map[bool]distances{}}
	if math.IsNaN(s.loss(s.metric, task.Y.Transposed()).Value) {
		s.Metric, s.metric = metric.Squared, s.squared
	}
	if err := s.try(ctx, s.first()); err != nil {
		return Result{}, err
	}
	for batch := append(s.narrow(), s.widened()...); len(batch) > 0; batch = s.widened() {
		if err := s.try(ctx, batch); err != nil {
			return Result{}, err
		}
	}
	if best := s.rule("").best().Kernel; s.walks() && best.Bandwidth.OfMedian {
		if err := s.try(ctx, []kernels.Options{scaled(best, 0.75), scaled(best, 1.5)}); err != nil {
			return Result{}, err
		}
	}
	all := s.rule("")
	return Result{Best: all.best(), Default: s.usual, Tried: s.tried, Optimism: all.optimism(k.Seed), Metric: s.Metric}, nil
}

// walks reports whether the bandwidth is searched.
func (s *searcher) walks() bool { return s.Asked.Bandwidth.Value == 0 }

func atMultiple(name string, multiple float64) kernels.Options {
	return kernels.Options{Kernel: name, Bandwidth: kernels.Bandwidth{Value: multiple, OfMedian: true}}
}

func scaled(o kernels.Options, factor float64) kernels.Options {
	o.Bandwidth.Value *= factor
	return o
}

func (s *searcher) names() []string {
	if s.Asked.Kernel == kernels.Best {
		return radial
	}
	return []string{cmp.Or(s.Asked.Kernel, radial[0])}
}

// first returns the candidates that are always tried, the default first.
func (s *searcher) first() (batch []kernels.Options) {
	for _, name := range s.names() {
		if !s.walks() {
			batch = append(batch, kernels.Options{Kernel: name, Bandwidth: s.Asked.Bandwidth})
			continue
		}
		for _, multiple := range firstMultiples {
			batch = append(batch, atMultiple(name, multiple))
		}
	}
	if s.Asked.Kernel != kernels.Best || !s.walks() {
		return batch
	}
	if !slices.ContainsFunc(s.Sample.Unscaled().X.Data, func(v float64) bool { return v < 0 || v != math.Trunc(v) }) { // bits or counts
		batch = append(batch, kernels.Options{Kernel: "tanimoto"})
	}
	if s.Sample.X.Cols >= embedding {
		batch = append(batch, kernels.Options{Kernel: "cosine"})
	}
	return batch
}

// rule returns the choice among the candidates tried of one kernel, or of all.
func (s *searcher) rule(name string) rule {
	return rule{slices.DeleteFunc(slices.Clone(s.tried), func(c Candidate) bool { return name != "" && c.Kernel.Kernel != name }), s.Metric.OfClasses()}
}

// narrow returns bandwidths down to the distance between neighbours, for the kernels that are smooth. One far too wide for
// some detail sees none of it, so its error is level, and no slope leads there. Only data of few dimensions has such room.
func (s *searcher) narrow() (batch []kernels.Options) {
	d, known := s.distances[false]
	if !known || !s.walks() {
		return nil
	}
	nearest := slices.Repeat([]float64{math.Inf(1)}, s.trained)
	parallel.Rows(s.trained, s.trained, func(i int) {
		for _, distance := range d.Row(i)[:s.trained] {
			if 0 < distance && distance < nearest[i] {
				nearest[i] = distance
			}
		}
	})
	slices.Sort(nearest)
	for _, name := range s.names() {
		for multiple := 1.0 / 8; !strings.HasPrefix(name, "laplace") && multiple*d.median > 2*nearest[s.trained/2] && multiple > 1.0/widest; multiple /= 4 {
			batch = append(batch, atMultiple(name, multiple))
		}
	}
	return batch
}

// widened returns the bandwidths not yet tried on either side of each kernel's best, unless the way there has stopped gaining.
func (s *searcher) widened() (batch []kernels.Options) {
	if !s.walks() {
		return nil
	}
	for _, name := range s.names() {
		own := s.rule(name)
		best := own.best()
		place := func(factor float64) int {
			return slices.IndexFunc(own.candidates, func(c Candidate) bool { return c.Kernel == scaled(best.Kernel, factor) })
		}
		for _, factor := range []float64{0.5, 2} {
			next, gains := scaled(best.Kernel, factor), true
			if behind := place(1 / factor); behind >= 0 {
				gains = min(best.Squared.Value/own.candidates[behind].Squared.Value, best.Metric.Value/own.candidates[behind].Metric.Value) < 1-edgeGain
			}
			if gains && place(factor) < 0 && 1.0/widest <= next.Bandwidth.Value && next.Bandwidth.Value <= widest {
				batch = append(batch, next)
			}
		}
	}
	return batch
}

var spareKernels dense.Spare

// try scores candidates, side by side as far as memory allows.
func (s *searcher) try(ctx context.Context, batch []kernels.Options) error {
	const usual = 28 // candidates in all
	for _, o := range batch {
		if err := s.measure(job.Silent(ctx), o); err != nil {
			return err
		}
	}
	each := candidateBytes(s.trained, len(s.points), s.task.Y.Cols, len(s.Ridges))
	atOnce := int(max(1, min(float64(runtime.GOMAXPROCS(0)), 4, job.Budget(ctx)/each/4)))
	for part := range slices.Chunk(batch, atOnce) {
		done := len(s.tried)
		if err := job.Progress(ctx, "best kernel", min(0.95, float64(done)/usual)); err != nil {
			return err
		}
		s.tried = append(s.tried, make([]Candidate, len(part))...)
		if err := parallel.Try(ctx, len(part), func(i int) error { return s.score(job.Silent(ctx), done+i, part[i]) }); err != nil {
			return err
		}
	}
	return nil
}

// measure computes the distances that a kernel needs, unless another has.
func (s *searcher) measure(ctx context.Context, o kernels.Options) (err error) {
	l1, between := o.Kernel == "laplace-l1", kernels.Distances
	d, known := s.distances[l1]
	if known {
		return nil
	}
	if l1 {
		between = kernels.DistancesL1
	}
	if d.median, err = s.Median(o); err == nil {
		d.Matrix, err = between(ctx, s.Sample.X)
	}
	s.distances[l1] = d
	return err
}

// score sets the candidate at a place among those tried.
func (s *searcher) score(ctx context.Context, place int, o kernels.Options) error {
	d := s.distances[o.Kernel == "laplace-l1"]
	kernel, err := kernels.New(o, s.Sample.X.Cols, d.median)
	if err != nil {
		return err
	}
	k, release := spareKernels.Borrow(d.Rows, d.Cols)
	defer release()
	if kernel.Bandwidth() > 0 {
		err = kernel.OfDistances(ctx, k, d.Matrix)
	} else {
		k, err = kernel.Matrix(ctx, o.Input(s.Sample).X)
	}
	if err != nil {
		return err
	}
	predictions, err := s.predict(ctx, k, s.Ridges)
	if err != nil {
		return err
	}
	c := s.atLowest(s.Ridges, predictions)
	if c.Squared.Influence == nil {
		return holdout.ErrOverflow
	}
	c.Kernel = o
	if s.tried[place] = c; place == 0 {
		r := floats.NearestIdx(s.Ridges, s.DefaultRidge)
		s.usual = s.atLowest(s.Ridges[r:r+1], predictions[r:r+1])
	}
	return nil
}
