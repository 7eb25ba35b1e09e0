package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// PlanOptions are the options of [Plan].
type PlanOptions struct {
	// Errors lists the errors on unseen data to reach. It is required.
	Errors []float64
	// Ridges lists the λ of K + λI. The default is the best ridge at each size.
	Ridges []float64
	// Noise is the variance of the noise added to each output of a training label.
	Noise float64
}

// Validate returns the first thing wrong with the options.
func (o PlanOptions) Validate() error {
	if len(o.Errors) == 0 {
		return errors.New("there is no error to reach; give one with `Errors`")
	}
	return cmp.Or(checkNonNegative("Errors", o.Errors...), checkNonNegative("Ridges", o.Ridges...), checkNonNegative("Noise", o.Noise))
}

// exactReach is the largest size that a plan tries on an exact spectrum.
const exactReach = 1_000_000_000

// Plan returns the samples needed for each error: the size from which eg_fresh
// stays at or below it. It looks no further than [fresh.Reach] times the
// training rows. On an exact spectrum it follows eg, and gives no interval.
func Plan(ctx context.Context, spectrum schemas.Spectrum, options PlanOptions) (schemas.Plan, error) {
	if err := cmp.Or(spectrum.Validate(), options.Validate()); err != nil {
		return schemas.Plan{}, err
	}
	f, err := newForecaster(spectrum, options.Noise)
	if err != nil {
		return schemas.Plan{}, err
	}
	reach := exactReach
	if f.fresh != nil {
		reach = fresh.Reach * f.fresh.Rows()
	} else if !spectrum.Exact {
		return schemas.Plan{}, fmt.Errorf("a plan follows eg_fresh, and this spectrum has none, as %w", f.whyNot)
	}
	// Besides four sizes to each doubling, the scan visits the rank, where the error may peak, and the pool's size, where the interval is tight.
	rank := int(min(max(modesOf(spectrum).Rank(), 1), float64(reach)))
	scan := ascending(append(LogSizes(1, reach, int(4*math.Log2(float64(reach)))), rank, spectrum.Len()))
	need := curveNeed(spectrum.Len(), spectrum.Vector.Cols, outputsOf(spectrum), CurveOptions{Samples: scan, Ridges: options.Ridges})
	if err := job.Admit(ctx, need); err != nil {
		return schemas.Plan{}, err
	}
	step := schemas.Step{Command: "plan"}
	step.Set("error", options.Errors)
	step.Sayf("%s, %s, sizes up to %s", span("error", options.Errors), f.recordRidges(&step, options.Ridges), whole(reach))
	var rows []schemas.PlanRow
	for i := range max(len(options.Ridges), 1) {
		p := planner{forecaster: f, ridge: options.Ridges[i:min(i+1, len(options.Ridges))], scan: scan, known: map[int]planPoint{}}
		found, err := p.plan(job.Silent(ctx), options.Errors)
		if err != nil {
			return schemas.Plan{}, err
		}
		p.explain(&step, found)
		rows = append(rows, found...)
	}
	return schemas.Plan{Rows: rows, History: spectrum.History.Then(step)}, nil
}
