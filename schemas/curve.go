package schemas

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
}
