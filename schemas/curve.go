package schemas

import (
	"math"
	"slices"
)

// Curve is the predicted error at each size and ridge.
type Curve = Result[CurveRow]

// CurveRow is the prediction at one size and ridge.
type CurveRow struct {
	Samples int     `krr:"samples"`
	Ridge   float64 `krr:"ridge"`
	Noise   float64 `krr:"noise"`
	// Eg is the error on the pool under the test measure, Bias + Variance.
	Eg       float64 `krr:"eg"`
	Bias     float64 `krr:"bias"`
	Variance float64 `krr:"variance"`
	// EgMatched is the error on the pool when testing like training.
	EgMatched  float64 `krr:"eg_matched"`
	Kappa      float64 `krr:"kappa"`
	Gamma      float64 `krr:"gamma"`
	GammaPrime float64 `krr:"gamma_prime"`
	// EgFresh is the error on unseen data, or NaN where the spectrum does not give it. Low and High are its 90% interval.
	EgFresh     float64 `krr:"eg_fresh"`
	EgFreshLow  float64 `krr:"eg_fresh_low"`
	EgFreshHigh float64 `krr:"eg_fresh_high"`
	// Extrapolated says that Samples passes the pool's training rows.
	Extrapolated bool `krr:"extrapolated"`
	// Uncovered is that of [Points], or NaN.
	Uncovered float64 `krr:"uncovered,optional"`
}

// Forecast is what real fits say of new data, with 90% intervals. What is not known is NaN.
type Forecast struct {
	Metric    string  `krr:"metric"`
	Score     float64 `krr:"score"`
	ScoreLow  float64 `krr:"score_low"`
	ScoreHigh float64 `krr:"score_high"`
	// Baseline is the score of always predicting the training mean, or the commonest class.
	Baseline float64 `krr:"baseline"`
	// Estimate is the squared error, summed over the outputs.
	Estimate     float64 `krr:"estimate"`
	EstimateLow  float64 `krr:"estimate_low"`
	EstimateHigh float64 `krr:"estimate_high"`
}

// CheckedRow is the forecast at one size and ridge, with the theory beside it.
// Extrapolated says that the size lies past the largest real fit.
type CheckedRow struct {
	Forecast
	CurveRow
	// Measured is the mean squared error of the real fits, or NaN where there are none. Its standard error is over their training sets.
	Measured   float64 `krr:"measured"`
	MeasuredSE float64 `krr:"measured_se"`
	// Agrees says whether the formula for EgFresh is within 10% or two standard errors of Measured. It is nil unless there are both.
	Agrees *bool `krr:"agrees"`
	// Kernel is nil unless kernels were compared or searched for.
	Kernel *CurveKernel
}

// CurveKernel is the kernel of one curve among several, or of one that a search chose.
type CurveKernel struct {
	Name string `krr:"kernel"`
	// Bandwidth is a length, or NaN for a kernel that has none.
	Bandwidth float64 `krr:"bandwidth"`
}

// CheckedCurve is a learning curve from real fits.
type CheckedCurve struct {
	Rows    []CheckedRow
	History History
}

// Unchecked returns a curve on which no real fits were run.
func Unchecked(curve Curve) CheckedCurve {
	nan, rows := math.NaN(), make([]CheckedRow, len(curve.Rows))
	for i, row := range curve.Rows {
		rows[i] = CheckedRow{Forecast{"", nan, nan, nan, nan, nan, nan, nan}, row, nan, nan, nil, nil}
	}
	return CheckedCurve{rows, curve.History}
}

// Table lays the curve out in columns, the forecast first. Without real fits it is the table of a [Curve].
func (c CheckedCurve) Table() Table {
	t := Result[CheckedRow]{Rows: c.Rows, History: c.History}.Table()
	leading := slices.Concat([]string{"samples"}, Result[Forecast]{}.Table().Names(), []string{"extrapolated", "uncovered", "kernel", "bandwidth"})
	if len(c.Rows) > 0 && c.Rows[0].Metric == "" {
		theory := Curve{}.Table()
		t.Columns, leading = slices.DeleteFunc(t.Columns, func(c Column) bool { return !theory.Has(c.Name) && c.Name != "uncovered" }), nil
	}
	var kernels Result[CurveKernel]
	for _, row := range c.Rows {
		if row.Kernel != nil {
			kernels.Rows = append(kernels.Rows, *row.Kernel)
		}
	}
	if len(c.Rows) > 0 && len(kernels.Rows) == len(c.Rows) {
		t.Columns = append(t.Columns, kernels.Table().Columns...)
	}
	return t.Led(leading...)
}
