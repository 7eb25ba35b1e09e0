package matching

import (
	"context"
	"math"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
)

// mostUncovered is the share of test rows unlike any labelled row past which no reweighting can stand for them.
const mostUncovered = 0.15

// These set the matching's own error, as a standard deviation of the squared error's logarithm. The second is times the squared share.
const leastError, errorOfUncovered = 0.02, 8

// Blind reports whether the points' test measure was matched to rows that it cannot stand for.
func Blind(points schemas.Points) bool {
	return points.Uncovered != nil && *points.Uncovered > mostUncovered
}

// Source returns a source of curves on the points that allows for the matching, if their test measure came from one.
func Source(source forecast.Source, points schemas.Points) forecast.Source {
	if points.Uncovered == nil {
		return source
	}
	uncovered := *points.Uncovered
	losses, own := source.Losses, leastError+errorOfUncovered*uncovered*uncovered
	source.Losses = func(ctx context.Context, settings []schemas.Setting, visit func(int, forecast.Loss, forecast.Loss)) error {
		if Blind(points) {
			for i := range settings {
				visit(i, forecast.Loss{Value: math.NaN()}, forecast.Loss{Value: math.NaN()})
			}
			return nil
		}
		return losses(ctx, settings, func(i int, squared, scored forecast.Loss) {
			squared.Common += own * own
			scored.Common += own * own * min(1, source.Power*source.Power)
			visit(i, squared, scored)
		})
	}
	return source
}
