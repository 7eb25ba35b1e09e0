package solve

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/device"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
	"github.com/krr-toolkit/krr/solve/internal/mercer"
	"github.com/krr-toolkit/krr/solve/internal/replica"
)

// reduce returns what a curve needs of a valid gram table, whose K it destroys: a spectrum, and the model of
// the error on unseen data at ridges from leastRidge up. The model is nil where [fresh.New] gives a reason.
//
// It forms no eigenvector if the training rows have equal weights, the test rows are the same or
// all different, and the ridge is clear of rounding. [theoryWith] then gives eg. On a GPU the eigenvectors are the cheap way.
func reduce(ctx context.Context, gram schemas.Gram, leastRidge float64) (schemas.Spectrum, *fresh.Model, error) {
	options, train := EigenOptions{Overwrite: true}, gram.TrainMeasure()
	if device.For(ctx, len(train.Support())) != nil || !train.Uniform() || gram.Shifted() && floats.Dot(train, gram.TestMeasure()) > 0 {
		return withModel(eigen(ctx, gram, options))
	}
	if err := job.Admit(ctx, reduceNeed(gram.Points)); err != nil {
		return schemas.Spectrum{}, nil, err
	}
	if gram.Shifted() {
		leastRidge = 0 // past M samples, eg is that of a fit at a lower ridge
	}
	scale := gram.MeanDiagonal()
	reduced, err := mercer.Reduce(ctx, mercerPool(gram, options))
	if err != nil {
		return schemas.Spectrum{}, nil, err
	}
	spectrum, err := spectrumOf(gram, reduced.Modes, scale)
	if err != nil {
		return schemas.Spectrum{}, nil, err
	}
	spectrum.History = gram.History.Then(eigenStep(spectrum, options))
	if reduced.Accurate(leastRidge) {
		if model, err := fresh.FromReduction(ctx, spectrum, reduced.Reduction, reduced.Others, leastRidge); model != nil || err != nil {
			return spectrum, model, err
		}
	}
	modes, err := reduced.Decompose(ctx)
	if err != nil {
		return schemas.Spectrum{}, nil, err
	}
	history := spectrum.History
	spectrum, err = spectrumOf(gram, modes, scale)
	spectrum.History = history
	return withModel(spectrum, err)
}

func withModel(spectrum schemas.Spectrum, err error) (schemas.Spectrum, *fresh.Model, error) {
	if err != nil {
		return schemas.Spectrum{}, nil, err
	}
	model, _ := fresh.New(spectrum)
	return spectrum, model, nil
}

// theoryWith is theoryOf for the results of reduce.
func theoryWith(s schemas.Spectrum, model *fresh.Model) (theory, error) {
	if s.Shifted && s.Vector.Empty() && model != nil {
		return replica.HeldOut{Modes: modesOf(s), Tested: model.Tested}, nil
	}
	return theoryOf(s)
}

// reduceNeed returns what reduce may cost on these points, their Gram matrix included.
func reduceNeed(points schemas.Points) Need { return EigenNeed(points, EigenOptions{Overwrite: true}) }
