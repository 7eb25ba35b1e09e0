package schemas

// Setting is one point on a learning curve.
type Setting struct {
	Samples int     `krr:"samples"`
	Ridge   float64 `krr:"ridge"`
	Noise   float64 // the variance added to each output of each training label
}

// Part is the error on a point, or on a group of points.
type Part struct {
	// These come from real fits, as in [Forecast]. ErrorShare is the part's share of the squared error on new data.
	ErrorShare float64 `krr:"error_share,optional"`
	Metric     *string `krr:"metric,optional"`
	Score      float64 `krr:"score,optional"`
	Baseline   float64 `krr:"baseline,optional"`
	Estimate   float64 `krr:"estimate,optional"`
	// Share is the part's weight in the test measure.
	Share float64 `krr:"share"`
	// Eg is the error there, Bias + Variance.
	Eg       float64 `krr:"eg"`
	Bias     float64 `krr:"bias"`
	Variance float64 `krr:"variance"`
	// Contribution is Share × Eg. The contributions add up to the curve's eg.
	Contribution float64 `krr:"contribution"`
	// EgFresh is the error there on unseen data.
	EgFresh float64 `krr:"eg_fresh"`
}

// PointRow is the error at one point.
type PointRow struct {
	Setting
	ID int64 `krr:"id"`
	Part
}

// GroupRow is the mean error on one group of points.
type GroupRow struct {
	Setting
	Part
}

// ModeRow is one mode's part of the error. In the table, "mode" is null for the part that no mode holds.
// It is no pointer here, because many rows that hold pointers are slow to fill.
type ModeRow struct {
	Setting
	Mode       int     `krr:"mode"`
	Eigenvalue float64 `krr:"eigenvalue"`
	Eg         float64 `krr:"eg"`
	Bias       float64 `krr:"bias"`
	Variance   float64 `krr:"variance"`
	// Contribution equals Eg, so that one query sums any breakdown.
	Contribution float64 `krr:"contribution"`
}

// OverlapRow is one entry of the overlap matrices O and O′.
type OverlapRow struct {
	Setting
	Mode         int     `krr:"mode"`
	OtherMode    int     `krr:"other_mode"`
	Overlap      float64 `krr:"overlap"`
	OverlapPrime float64 `krr:"overlap_prime"`
	// OverlapPrimeEigenvalue holds, on the diagonal, the eigenvalues of O′, largest first.
	OverlapPrimeEigenvalue float64 `krr:"overlap_prime_eigenvalue"`
}
