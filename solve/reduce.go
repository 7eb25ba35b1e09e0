package solve

import (
	"context"

	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
)

// reduce returns what a curve needs of a valid gram table, whose K it destroys: a spectrum, and the model of
// the error on unseen data at ridges from leastRidge up. The model is nil where [fresh.New] gives a reason.
func reduce(ctx context.Context, gram schemas.Gram, _ float64) (schemas.Spectrum, *fresh.Model, error) {
	spectrum, err := eigen(ctx, gram, EigenOptions{Overwrite: true})
	if err != nil {
		return schemas.Spectrum{}, nil, err
	}
	model, _ := fresh.New(spectrum)
	return spectrum, model, nil
}

// reduceNeed returns what reduce may cost on these points, their Gram matrix included.
func reduceNeed(points schemas.Points) Need { return EigenNeed(points, EigenOptions{Overwrite: true}) }
