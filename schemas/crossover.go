package schemas

// Crossover is where the theory stops holding, with the sweep of ridges that shows it.
type Crossover struct {
	Result[CrossoverRow]
	Sweep Result[SweepRow]
}

// CrossoverRow is the crossover at one size. What is undefined or not resolved is NaN.
type CrossoverRow struct {
	Samples int `krr:"samples"`
	// RidgeStar is λ*, the ridge at which σ_f has fallen to half its ridgeless value.
	RidgeStar     float64 `krr:"ridge_star"`
	RidgeStarLow  float64 `krr:"ridge_star_low"`
	RidgeStarHigh float64 `krr:"ridge_star_high"`
	// RidgeAgrees is the smallest ridge from which theory and real fits agree within 10% or two standard errors.
	RidgeAgrees float64 `krr:"ridge_agrees"`
	// SigmaF is the mean of ‖f₁ − f₂‖² where two independent ridgeless fits give different classes.
	SigmaF             float64 `krr:"sigma_f"`
	ErrorRidgeless     float64 `krr:"error_ridgeless"`
	ErrorRidgelessSE   float64 `krr:"error_ridgeless_se"`
	PredictedRidgeless float64 `krr:"predicted_ridgeless"`
	ScalingLaws
}

// ScalingLaws are the fits over all sizes, which every row repeats.
type ScalingLaws struct {
	RidgeExponent       float64 `krr:"ridge_exponent"`
	RidgeExponentSE     float64 `krr:"ridge_exponent_se"`
	ErrorExponent       float64 `krr:"error_exponent"`
	ErrorExponentSE     float64 `krr:"error_exponent_se"`
	PredictedExponent   float64 `krr:"predicted_exponent"`
	PredictedExponentSE float64 `krr:"predicted_exponent_se"`
	// Dimension and Chi are the boundary model's d and χ that the first two exponents imply.
	Dimension   float64 `krr:"dimension"`
	DimensionSE float64 `krr:"dimension_se"`
	Chi         float64 `krr:"chi"`
	ChiSE       float64 `krr:"chi_se"`
	// IntrinsicDimension is the TwoNN estimate from the features alone.
	IntrinsicDimension float64 `krr:"intrinsic_dimension"`
}

// SweepRow is theory and real fits at one size and positive ridge.
type SweepRow struct {
	Samples     int     `krr:"samples"`
	Ridge       float64 `krr:"ridge"`
	RidgeScaled float64 `krr:"ridge_scaled"` // Ridge over Samples to the power RidgeExponent
	Error       float64 `krr:"error"`
	ErrorSE     float64 `krr:"error_se"`
	ErrorScaled float64 `krr:"error_scaled"` // Error over Samples to the power ErrorExponent
	Predicted   float64 `krr:"predicted"`
	SigmaF      float64 `krr:"sigma_f"`
}
