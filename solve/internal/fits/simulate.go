package fits

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"

	"gonum.org/v1/gonum/stat"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// Design says which fits to run. Every size and ridge of a trial shares one draw.
type Design struct {
	Samples []int // ascending, each at least 1
	Ridges  []float64
	Trials  int
	Seed    uint64
}

// Summary is the outcome of the trials at one size and ridge. What is undefined is NaN.
type Summary struct {
	Samples       int
	Ridge         float64
	Error, SD, SE float64 // the mean over trials, their standard deviation, and the mean's standard error
	Misclassified float64
	Errors        []float64 // each trial's error, for comparisons in pairs; NaN where nothing was left to test
	Trials        int       // the trials that had something to test
}

// Summarise returns the summary of the scores of independent trials.
func Summarise(samples int, ridge float64, scores []Score) Summary {
	s := Summary{Samples: samples, Ridge: ridge}
	var tested []float64
	for _, score := range scores {
		s.Errors = append(s.Errors, score.Error)
		if !math.IsNaN(score.Error) {
			tested = append(tested, score.Error)
			s.Misclassified += score.Misclassified
		}
	}
	s.Trials = len(tested)
	s.Misclassified /= float64(s.Trials)
	s.Error, s.SD = stat.MeanStdDev(tested, nil)
	s.SE = s.SD / math.Sqrt(float64(s.Trials))
	return s
}

// Agrees reports whether a predicted error is within 10% of the mean of real fits, or within two standard errors.
func (s Summary) Agrees(predicted float64) bool {
	gap := math.Abs(predicted - s.Error)
	return gap <= 0.1*s.Error || gap <= 2*s.SE
}

// Simulate runs a design, and returns a summary for each size and, within it, each ridge.
func (k Kernel) Simulate(ctx context.Context, task Task, design Design) ([]Summary, error) {
	scores := make([][]Score, len(design.Samples)*len(design.Ridges))
	for i := range scores {
		scores[i] = make([]Score, design.Trials)
	}
	err := Each(ctx, design.Trials, design.trialBytes(k.K.Rows, task.Y.Cols), func(ctx context.Context, trial int) error {
		sample := task.Draw(design.largest(), design.Seed, trial)
		results, err := k.Evaluate(ctx, task, sample, design.Samples, design.Ridges)
		for i, score := range results {
			scores[i][trial] = score
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(scores))
	for i := range summaries {
		summaries[i] = Summarise(design.Samples[i/len(design.Ridges)], design.Ridges[i%len(design.Ridges)], scores[i])
	}
	return summaries, nil
}

// Evaluate fits one sample, and returns the score for each size and, within it, each ridge.
func (k Kernel) Evaluate(ctx context.Context, task Task, sample Sample, sizes []int, ridges []float64) ([]Score, error) {
	predictors, err := k.Fit(ctx, sample, sizes, ridges)
	if err != nil {
		return nil, err
	}
	defer predictors.Release()
	f, release := predictors.Predict(k.K)
	defer release()
	scorer := task.Scorer()
	scores := make([]Score, 0, len(sizes)*len(ridges))
	for s, size := range sizes {
		q := task.TestWeights(sample.Rows[:size])
		for r := range ridges {
			scores = append(scores, scorer.score(predictors.Of(f, s, r), q))
		}
	}
	return scores, nil
}

// FitRows scores one fit on the given rows, with their true labels.
func (k Kernel) FitRows(ctx context.Context, task Task, rows []int, ridge float64) (Score, error) {
	scores, err := k.Evaluate(ctx, task, task.Sample(rows), []int{len(rows)}, []float64{ridge})
	if err != nil {
		return Score{}, err
	}
	return scores[0], nil
}

func (d Design) largest() int { return d.Samples[len(d.Samples)-1] }

// Bytes returns the peak memory of Simulate on a pool of so many points and outputs, K left out.
func (d Design) Bytes(points, outputs int) float64 {
	return Bytes(d.Trials, d.trialBytes(points, outputs)) + 3*job.Doubles(len(d.Samples)*len(d.Ridges), d.Trials)
}

// TrialFlops estimates the work of one trial. Drawing, solving and scoring count as the products that take as long.
func (d Design) TrialFlops(points, outputs int) float64 {
	m, ridges := float64(points), float64(len(d.Ridges))
	flops := 2000 * (m + float64(d.largest()))
	for _, size := range d.Samples {
		n := float64(min(size, points))
		flops += min(ridges, reductionCost)*n*n*(n/3+50) + ridges*(2e4*n+float64(outputs)*m*(2*n+100))
	}
	return flops
}

// trialBytes allows for the eigenvectors of a singular system.
func (d Design) trialBytes(points, outputs int) float64 {
	n := min(d.largest(), points)
	return 3*job.Doubles(n, n) + job.Doubles(len(d.Samples)*len(d.Ridges)*outputs, points+2*n) + job.Doubles(d.largest(), outputs+1)
}

// Each runs trials that need so many bytes each side by side, and reports their progress.
func Each(ctx context.Context, trials int, bytes float64, do func(ctx context.Context, trial int) error) error {
	var done atomic.Int64
	slots, inner := make(chan struct{}, atOnce(trials, bytes)), job.Silent(ctx)
	return parallel.Try(ctx, trials, func(trial int) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		if err := do(inner, trial); err != nil {
			return err
		}
		return job.Progress(ctx, "real fits", float64(done.Add(1))/float64(trials))
	})
}

// Bytes returns the peak memory of Each.
func Bytes(trials int, bytes float64) float64 { return float64(atOnce(trials, bytes)) * bytes }

// atOnce holds trials that run side by side to a gigabyte. Larger ones use all threads by themselves.
func atOnce(trials int, bytes float64) int {
	return max(1, min(trials, runtime.GOMAXPROCS(0), int(1e9/(bytes+1))))
}
