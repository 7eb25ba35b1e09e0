package schemas

// Plan is the number of samples that each goal needs.
type Plan = Result[PlanRow]

// PlanRow is the answer for one goal and ridge. A size is nil when no size that can be forecast reaches the goal.
type PlanRow struct {
	// The goal is a Score in a Metric, or a squared Error. The other is NaN.
	Metric  *string `krr:"metric,optional"`
	Score   float64 `krr:"score,optional"`
	Error   float64 `krr:"error,optional"`
	Samples *int    `krr:"samples"`
	// SamplesLow and SamplesHigh are where the two ends of the forecast's 90% interval reach the goal.
	SamplesLow  *int `krr:"samples_low"`
	SamplesHigh *int `krr:"samples_high"`
	// Ridge is the ridge to train with: at Samples, or else at the largest size tried.
	Ridge     float64 `krr:"ridge"`
	Reachable bool    `krr:"reachable"`
	// Uncovered is that of [Points], or NaN.
	Uncovered float64 `krr:"uncovered,optional"`
}
