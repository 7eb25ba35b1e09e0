package solve

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// planner reads one learning curve backwards, from errors to sizes.
type planner struct {
	*forecaster
	ridge []float64 // one, or none for the best
	scan  []int     // ascending
	known map[int]planPoint
}

// planPoint is the curve at one size.
type planPoint struct {
	fresh.Estimate
	ridge float64
}

// crossing narrows down the size at which a line falls to an error.
type crossing struct {
	reaches      func(size int) bool
	above, below int // the line is above the error at one size and not at the other; below is 0 if it never is
}

func (c *crossing) open() bool  { return c.below-c.above > 1 }
func (c *crossing) middle() int { return c.above + (c.below-c.above)/2 }

func (c *crossing) size() *int {
	if c.below == 0 {
		return nil
	}
	return new(c.below)
}

func (p *planner) plan(ctx context.Context, targets []float64) ([]schemas.PlanRow, error) {
	if err := p.learn(ctx, p.scan); err != nil {
		return nil, err
	}
	var crossings []*crossing
	for _, target := range targets {
		middle := p.lastStretch(p.scan, func(size int) bool { return p.known[size].Error <= target })
		// The interval widens as it is extrapolated, so its ends are read only near the forecast's own crossing.
		before, after := p.scan, p.scan[len(p.scan):]
		if at := slices.Index(p.scan, middle.below); at >= 0 {
			before, after = p.scan[:at+1], p.scan[at:]
		}
		low := p.lastStretch(before, func(size int) bool { return p.known[size].Low <= target })
		high := p.firstOf(after, func(size int) bool { return p.known[size].High <= target })
		crossings = append(crossings, middle, low, high)
	}
	if err := p.bisect(ctx, crossings); err != nil {
		return nil, err
	}
	rows := make([]schemas.PlanRow, len(targets))
	for i, target := range targets {
		middle, low, high := crossings[3*i], crossings[3*i+1], crossings[3*i+2]
		rows[i] = schemas.PlanRow{Error: target, Samples: middle.size(), SamplesLow: low.size(), SamplesHigh: high.size(),
			Ridge: p.known[p.reach()].ridge, Reachable: middle.below > 0}
		if rows[i].Reachable {
			rows[i].Ridge = p.known[middle.below].ridge
		}
	}
	return rows, nil
}

func (p *planner) reach() int { return p.scan[len(p.scan)-1] }

// lastStretch brackets the start of the last run of sizes that reach the error, so that no peak lies inside it.
func (p *planner) lastStretch(sizes []int, reaches func(int) bool) *crossing {
	c := &crossing{reaches: reaches}
	for _, size := range slices.Backward(sizes) {
		if reaches(size) {
			c.below = size
		} else if c.below > 0 {
			c.above = size
			break
		}
	}
	return c
}

// firstOf brackets the first of some of the scan's sizes to reach the error.
func (p *planner) firstOf(sizes []int, reaches func(int) bool) *crossing {
	c := &crossing{reaches: reaches}
	if i := slices.IndexFunc(sizes, reaches); i >= 0 {
		c.below = sizes[i]
		if at := slices.Index(p.scan, c.below); at > 0 {
			c.above = p.scan[at-1]
		}
	}
	return c
}

// bisect closes all the brackets in step, so that each round is one batch.
func (p *planner) bisect(ctx context.Context, crossings []*crossing) error {
	for {
		crossings = slices.DeleteFunc(slices.Clone(crossings), func(c *crossing) bool { return !c.open() })
		if len(crossings) == 0 {
			return nil
		}
		middles := make([]int, len(crossings))
		for i, c := range crossings {
			middles[i] = c.middle()
		}
		if err := p.learn(ctx, middles); err != nil {
			return err
		}
		for i, c := range crossings {
			if c.reaches(middles[i]) {
				c.below = middles[i]
			} else {
				c.above = middles[i]
			}
		}
	}
}

// learn evaluates the curve at the sizes.
func (p *planner) learn(ctx context.Context, sizes []int) error {
	cases, err := p.cases(ctx, sizes, p.ridge)
	if err != nil {
		return err
	}
	estimates, err := p.unseen(ctx, cases)
	if err != nil {
		return err
	}
	if p.fresh == nil {
		exact, err := p.errors(ctx, cases)
		if err != nil {
			return err
		}
		for i, value := range exact {
			estimates[i].Error = value
		}
	}
	for i, size := range sizes {
		p.known[size] = planPoint{estimates[i], cases[i].Ridge}
	}
	return nil
}

// explain says how near the curve comes to the errors that it misses, and warns where it climbs back over one.
func (p *planner) explain(step *schemas.Step, rows []schemas.PlanRow) {
	end := p.known[p.reach()]
	if slices.ContainsFunc(rows, func(r schemas.PlanRow) bool { return !r.Reachable }) {
		step.Sayf("at ridge %.4g the error there is still %.4g", end.ridge, end.Error)
	}
	lowest := math.Inf(1)
	for _, row := range rows {
		if row.Reachable {
			lowest = min(lowest, row.Error)
		}
	}
	if end.Error > lowest {
		step.Warnf("at ridge %.4g the error climbs back over %g with more samples; try `Ridge` best", end.ridge, lowest)
	}
}
