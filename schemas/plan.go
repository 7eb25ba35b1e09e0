package schemas

// Plan is the number of samples that each error needs.
type Plan = Result[PlanRow]

// PlanRow is the answer for one error and ridge. A size is nil when no size that can be forecast reaches the error.
type PlanRow struct {
	Error   float64 `krr:"error"`
	Samples *int    `krr:"samples"`
	// SamplesLow and SamplesHigh are where the two ends of the forecast's 90% interval reach the error.
	SamplesLow  *int `krr:"samples_low"`
	SamplesHigh *int `krr:"samples_high"`
	// Ridge is the ridge to train with: at Samples, or else at the largest size tried.
	Ridge     float64 `krr:"ridge"`
	Reachable bool    `krr:"reachable"`
}
