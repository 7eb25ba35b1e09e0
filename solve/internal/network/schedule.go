package network

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// tolerance is how far the training predictions may be from where they are heading, as a share of the targets' size.
const tolerance = 1e-3

// schedule chooses the rate and momentum, and says when to stop, from the path of the training predictions.
type schedule struct {
	rate, least float64
	size        float64 // of the targets
	steps, calm int
	before      []float64
	// mark is the predictions at step marked, and travelled the length of their path since.
	mark      []float64
	marked    int
	travelled float64
}

// newSchedule takes the least and the largest curvature. Its rate leaves room for the largest to double.
func newSchedule(least, most, size float64, predictions int) *schedule {
	return &schedule{rate: 2 / (least + most), least: least, size: size, before: make([]float64, predictions), mark: make([]float64, predictions)}
}

// decay is the share by which every mode shrinks in a step.
func (s *schedule) decay() float64 { return math.Sqrt(s.rate * s.least) }

// momentum damps the least curvature critically. The first step has none.
func (s *schedule) momentum() float64 {
	if s.steps == 1 {
		return 0
	}
	return (1 - s.decay()) * (1 - s.decay())
}

// settled takes the predictions before each step, and reports whether they have stopped moving.
func (s *schedule) settled(prediction []float64) bool {
	const calmSteps, patience, wandering = 3, 10, 0.1
	moved := floats.Distance(prediction, s.before, 2)
	copy(s.before, prediction)
	s.steps, s.calm, s.travelled = s.steps+1, s.calm+1, s.travelled+moved
	if moved > tolerance*s.decay()*s.size {
		s.calm = 0
	}
	// A linear model would be done by now. Steps that go nowhere are crossing the kinks of units, and need to be shorter.
	if float64(s.steps-s.marked)*s.decay() > patience {
		if floats.Distance(prediction, s.mark, 2) < wandering*s.travelled {
			s.rate /= 8
		}
		s.marked, s.travelled = s.steps, 0
		copy(s.mark, prediction)
	}
	return s.calm == calmSteps
}
