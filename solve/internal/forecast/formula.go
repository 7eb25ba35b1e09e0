package forecast

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// These set the formula's own error, as a standard deviation of the logarithm.
const (
	leastFormulaError = 0.01
	formulaError      = 0.5 // times the squared share of the error that is added variance
)

// OfFormula returns the source of eg_fresh on independent points. It has no metric.
func OfFormula(model *fresh.Model, points schemas.Points) Source {
	train, test := points.TrainMeasure(), points.TestMeasure()
	shifted := !slices.Equal(train, test)
	spaces := sync.Pool{New: func() any { return new(make([]float64, 2*len(test))) }}
	return Source{Sampling: NewSampling(nil, test), Rows: model.Rows(), Anchors: Anchors(model.Rows()),
		Losses: func(ctx context.Context, settings []schemas.Setting, visit func(int, Loss, Loss)) error {
			return model.ByPoint(ctx, settings, func(i int, byPoint []float64, added float64) {
				space := spaces.Get().(*[]float64)
				defer spaces.Put(space)
				own := math.Hypot(leastFormulaError, formulaError*added*added)
				l := Loss{Tested: (*space)[:len(test)], Variance: own * own}
				l.Value, l.Trained = MeanInfluence(l.Tested, test, byPoint), l.Tested
				if shifted {
					l.Trained = (*space)[len(test):]
					MeanInfluence(l.Trained, train, byPoint)
					l.Shift(train, test)
				}
				visit(i, l, Loss{Value: math.NaN()})
			})
		}}
}
