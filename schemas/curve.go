package schemas

import "math"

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
}

// CheckedCurve is a curve with real fits beside it.
type CheckedCurve = Result[CheckedRow]

// CheckedRow is the prediction at one size and ridge, and what real fits there gave.
// They test EgFresh, or Eg where that is NaN. Measured is NaN and Agrees nil where none were run.
type CheckedRow struct {
	CurveRow
	Measured   float64 `krr:"measured"`
	MeasuredSE float64 `krr:"measured_se"`
	Agrees     *bool   `krr:"agrees"`
	// Estimate is the number to trust: Measured where it disagrees, and the prediction elsewhere.
	Estimate float64 `krr:"estimate"`
}

// Disagrees reports whether real fits contradict the prediction.
func (r CheckedRow) Disagrees() bool { return r.Agrees != nil && !*r.Agrees }

// Unchecked returns a curve on which no real fits were run.
func Unchecked(curve Curve) CheckedCurve {
	rows := make([]CheckedRow, len(curve.Rows))
	for i, row := range curve.Rows {
		rows[i] = CheckedRow{CurveRow: row, Measured: math.NaN(), MeasuredSE: math.NaN(), Estimate: row.EgFresh}
		if math.IsNaN(row.EgFresh) {
			rows[i].Estimate = row.Eg
		}
	}
	return CheckedCurve{Rows: rows, History: curve.History}
}

// Predicted returns a curve without its real fits.
func Predicted(checked CheckedCurve) Curve {
	rows := make([]CurveRow, len(checked.Rows))
	for i, row := range checked.Rows {
		rows[i] = row.CurveRow
	}
	return Curve{Rows: rows, History: checked.History}
}
