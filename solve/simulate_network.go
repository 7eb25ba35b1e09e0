package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/internal/measure"
	"github.com/krr-toolkit/krr/solve/internal/network"
)

// NetworkOptions are the options of [SimulateNetwork].
type NetworkOptions struct {
	// SimulateOptions has smaller defaults here: 10 trials of 5 sizes up to 100. The default ridge is that of the NTK.
	SimulateOptions
	NetworkWidth int // units in each hidden layer; default 2,000
	// These are those of [kernels.Options].
	HiddenLayers       *int
	WeightStd, BiasStd *float64
	// Alpha scales the prediction, α(f − f₀), in units of the training targets' root mean square. At
	// the default, 100, the weights hardly move and the network follows its NTK. Near 1 it learns features.
	Alpha    float64
	MaxSteps int // of gradient descent, for each network; default 5,000
}

func (o NetworkOptions) shape() network.Shape {
	return network.Shape{Width: cmp.Or(o.NetworkWidth, 2000), HiddenLayers: *cmp.Or(o.HiddenLayers, new(2)),
		WeightStd: *cmp.Or(o.WeightStd, new(1.0)), BiasStd: *cmp.Or(o.BiasStd, new(0.0)), Alpha: cmp.Or(o.Alpha, 100)}
}

// kernel returns the network's limit at infinite width.
func (o NetworkOptions) kernel() kernels.Options {
	shape := o.shape()
	return kernels.Options{Kernel: "ntk", HiddenLayers: &shape.HiddenLayers, WeightStd: &shape.WeightStd, BiasStd: &shape.BiasStd}
}

// Validate returns the first thing wrong with the options, whatever the data.
func (o NetworkOptions) Validate() error {
	const leastAlpha, mostAlpha = 0.01, 1e8 // below, the units die; above, f − f₀ is mostly rounding
	if alpha := o.shape().Alpha; !(leastAlpha <= alpha && alpha <= mostAlpha) {
		return fmt.Errorf("`Alpha` is %g; it must be from %g to %g", alpha, leastAlpha, mostAlpha)
	}
	if o.Metric != "" {
		return errors.New("networks are scored only by squared error and the share misclassified; leave out `Metric`")
	}
	return cmp.Or(o.SimulateOptions.Validate(), o.kernel().Validate(),
		checkNonNegative("NetworkWidth", o.NetworkWidth), checkNonNegative("MaxSteps", o.MaxSteps))
}

// SimulateNetwork measures the test error of finite ReLU networks, trained by
// gradient descent. For one seed they see the training sets that [Simulate] draws.
func SimulateNetwork(ctx context.Context, data schemas.Dataset, options NetworkOptions) (schemas.Trials, error) {
	ctx = job.OrBackground(ctx)
	step := schemas.Step{Command: "simulate"}
	err := cmp.Or(options.Validate(), data.Validate())
	if err == nil {
		data, err = match(ctx, data, options.Seed)
	}
	if err != nil {
		return schemas.Trials{}, err
	}
	run, err := options.plan(ctx, data, &step)
	if err != nil {
		return schemas.Trials{}, err
	}
	if err := job.Admit(ctx, run.Need()); err != nil {
		return schemas.Trials{}, err
	}
	trials, err := run.Run(ctx)
	if err != nil {
		return schemas.Trials{}, err
	}
	rows, err := networkRows(run, trials, &step)
	return schemas.Trials{Rows: options.arrange(rows), History: data.History.Then(step)}, err
}

func (o NetworkOptions) plan(ctx context.Context, data schemas.Dataset, step *schemas.Step) (r network.Experiment, err error) {
	scale, err := o.meanDiagonal(ctx, data)
	if err != nil {
		return r, err
	}
	if len(o.Ridges) == 0 {
		o.Ridges = []float64{defaultRidge(scale)}
	}
	if top := min(max(len(data.TrainMeasure().Support())/2, 1), 100); len(o.Samples) == 0 {
		o.Samples = LogSizes(max(top/10, 1), top, 5)
	}
	o.Trials = cmp.Or(o.Trials, new(10))
	r = network.Experiment{Shape: o.shape(), X: data.X, MaxSteps: cmp.Or(o.MaxSteps, 5000)}
	step.Set("network-width", r.Width)
	step.Set("hidden-layers", r.HiddenLayers)
	step.Set("weight-std", r.WeightStd)
	step.Set("bias-std", r.BiasStd)
	step.Set("alpha", r.Alpha)
	step.Set("max-steps", r.MaxSteps)
	step.Sayf("ReLU networks of width %d, hidden layers %d, alpha %g", r.Width, r.HiddenLayers, r.Alpha)
	if r.Task, r.Design, err = o.resolve(data.Points, step); err != nil {
		return r, err
	}
	if top, limit := slices.Max(r.Samples), r.Task.MaxHoldout(); r.Task.Holdout && top > limit {
		return r, fmt.Errorf("`Samples` holds %d, but held-out draws from this pool can train a network on at most %d points "+
			"and still have one to test; use smaller sizes, or `Draw` pool", top, limit)
	}
	data.TestWeight = r.Task.Train // for the targets' mean square in training
	if r.Alpha *= cmp.Or(math.Sqrt(measure.Power(data.Points, o.Noise)), 1); math.IsInf(r.Alpha, 0) {
		return r, errOverflow
	}
	return r, nil
}

// meanDiagonal returns the NTK's mean diagonal. That is affine in ‖x‖², so one point of the mean square length gives it.
func (o NetworkOptions) meanDiagonal(ctx context.Context, data schemas.Dataset) (float64, error) {
	square, typical := 0.0, dense.New(1, data.X.Cols)
	for i, p := range data.OriginalMeasure() {
		square += p * simd.Dot(data.X.Row(i), data.X.Row(i))
	}
	typical.Set(0, 0, math.Sqrt(square))
	kernel, err := kernels.New(o.kernel(), data.X.Cols, 0)
	if err != nil {
		return 0, err
	}
	k, err := kernel.Matrix(job.Silent(ctx), typical)
	if err != nil || k.At(0, 0) == 0 {
		return 0, cmp.Or(ctx.Err(), errors.New("the network's outputs would overflow or vanish; "+
			"rescale the features, or change `WeightStd` or `HiddenLayers`"))
	}
	return k.At(0, 0), nil
}

func networkRows(r network.Experiment, trials [][]network.Fit, step *schemas.Step) ([]schemas.TrialsRow, error) {
	summaries, converged := make([]fits.Summary, len(trials[0])), make([]int, len(trials[0]))
	longest, unfinished := 0, len(summaries)*len(trials)
	for i := range summaries {
		var scores []fits.Score
		for _, trial := range trials {
			scores, longest = append(scores, trial[i].Score), max(longest, trial[i].Steps)
			if trial[i].Converged {
				converged[i]++
				unfinished--
			}
		}
		summaries[i] = fits.Summarise(r.Samples[i/len(r.Ridges)], r.Ridges[i%len(r.Ridges)], scores)
	}
	step.Sayf("up to %d steps", longest)
	if unfinished > 0 {
		step.Warnf(`%d of the %d networks had not converged after %d steps, and count as they stood; see the column "converged", `+
			"and raise `MaxSteps`, `Ridge` or `Alpha`", unfinished, len(summaries)*len(trials), r.MaxSteps)
	}
	rows, err := trialsRows(summaries, r.Task.Noise)
	for i := range rows {
		rows[i].NetworkWidth, rows[i].Converged = new(r.Width), &converged[i]
	}
	return rows, err
}
