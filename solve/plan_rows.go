package solve

import (
	"cmp"
	"math"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// planner writes the rows and the step of a plan.
type planner struct {
	o         PlanOptions
	metric    metric.Metric // that of the goals
	scan      []int         // ascending
	rows      int           // those of the largest real fit, or 0
	step      *schemas.Step
	uncovered float64
}

func (p planner) goals() (flag string, values []float64) {
	if p.metric == metric.Squared {
		return "error", p.o.Errors
	}
	return "score", p.o.Scores
}

func (p planner) record(f *forecaster) {
	flag, goals := p.goals()
	p.step.Set(flag, goals)
	p.step.Sayf("%s, %s, sizes up to %s", span(flag, goals), f.recordRidges(p.step, p.o.Ridges), whole(p.scan[len(p.scan)-1]))
}

// invert returns a row for each goal on one curve of losses. It says how near the curve comes
// to the goals that it misses, and warns where it falls back from one.
func (p planner) invert(ridge func(size int) float64, curve func(size int) forecast.Estimate) (rows []schemas.PlanRow) {
	_, goals := p.goals()
	reach, missed, lost := p.scan[len(p.scan)-1], false, math.NaN()
	for _, goal := range goals {
		c := forecast.Invert(curve, p.scan, p.metric.Score(goal))
		row := schemas.PlanRow{Error: goal, Score: math.NaN(), Samples: sizeOrNil(c.Samples), SamplesLow: sizeOrNil(c.Low), SamplesHigh: sizeOrNil(c.High),
			Ridge: ridge(cmp.Or(c.Samples, reach)), Reachable: c.Samples > 0, Uncovered: p.uncovered}
		if p.metric != metric.Squared {
			row.Metric, row.Score, row.Error = new(string(p.metric)), goal, math.NaN()
		}
		if missed = missed || !row.Reachable; row.Reachable && curve(reach).Value > p.metric.Score(goal) {
			lost = goal
		}
		rows = append(rows, row)
	}
	if Unknowable(p.uncovered) {
		p.step.Sayf("no forecast, as many test rows are uncovered")
		p.step.Answer = noForecast(p.uncovered)
		return rows
	}
	name := cmp.Or(metricName(p.metric), "the error")
	if 0 < p.rows && p.rows < reach {
		p.step.Sayf("%s is %.4g at %s", name, p.metric.Score(curve(p.rows).Value), phrase.Count(p.rows, "sample"))
	}
	if missed {
		p.step.Sayf("at ridge %.4g %s at %s is still %.4g", ridge(reach), name, whole(reach), p.metric.Score(curve(reach).Value))
	}
	if !math.IsNaN(lost) {
		p.step.Warnf("at ridge %.4g %s falls short of %g again with more samples; try `BestRidge`", ridge(reach), name, lost)
	}
	return rows
}

func sizeOrNil(size int) *int {
	if size == 0 {
		return nil
	}
	return &size
}
