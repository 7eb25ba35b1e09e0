package metric_test

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

type sample struct {
	Weights []float64
	Y, F    [][]float64
	Scores  map[metric.Metric]float64
}

// samples are those that testdata/scores.py had scikit-learn score.
func samples(t *testing.T) (all []sample) {
	text, err := os.ReadFile("testdata/scores.json")
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil || len(all) == 0 {
		t.Fatal(err)
	}
	return all
}

func (s sample) loss(m metric.Metric) (loss float64, influence []float64) {
	weights, points := floats.ScaleTo(make([]float64, len(s.Y)), 1/floats.Sum(s.Weights), s.Weights), make([]int, len(s.Y))
	for i := range points {
		points[i] = i
	}
	scorer := m.Scorer(dense.FromRows(s.Y), weights, [][]int{points})
	terms, influence := dense.New(scorer.Terms(), len(points)), make([]float64, len(points))
	scorer.Fill(terms, dense.FromRows(s.F).Transposed())
	return scorer.Loss(terms, points, weights, influence), influence
}

func TestScoresEqualScikitLearns(t *testing.T) {
	for _, s := range samples(t) {
		for m, want := range s.Scores {
			if loss, _ := s.loss(m); !(math.Abs(m.Score(loss)-want) < 1e-12) {
				t.Errorf("%s of %d outputs is %.14g, want %.14g", m, len(s.Y[0]), m.Score(loss), want)
			}
		}
	}
}

// A point's influence is the slope of the loss in the logarithm of its weight.
func TestInfluenceIsTheSlopeInAWeight(t *testing.T) {
	const step = 1e-7
	for _, s := range samples(t) {
		for m := range s.Scores {
			loss, influence := s.loss(m)
			for i, weight := range s.Weights {
				s.Weights[i] *= 1 + step
				moved, _ := s.loss(m)
				if s.Weights[i] = weight; !(math.Abs((moved-loss)/step-influence[i]) < 1e-6) {
					t.Errorf("%s, point %d: influence %g, want %g", m, i, influence[i], (moved-loss)/step)
				}
			}
		}
	}
}
