package schemas

// Trials is the error of real fits, with a row for each size and ridge.
type Trials = Result[TrialsRow]

// TrialsRow sums up the fits at one size and ridge.
type TrialsRow struct {
	Samples int     `krr:"samples"`
	Ridge   float64 `krr:"ridge"`
	Noise   float64 `krr:"noise"`
	Error   float64 `krr:"error"`    // the mean over trials of the squared test error
	ErrorSD float64 `krr:"error_sd"` // how much one trial differs from the next
	ErrorSE float64 `krr:"error_se"` // the standard error of Error
	// Misclassified is the mean share of test points put in the wrong class. It is NaN unless the targets are classes.
	Misclassified float64 `krr:"misclassified"`
	Trials        int     `krr:"trials"`
	// Held-out fits also have a score, as in [Forecast].
	Metric    *string `krr:"metric,optional"`
	Score     float64 `krr:"score,optional"`
	ScoreLow  float64 `krr:"score_low,optional"`
	ScoreHigh float64 `krr:"score_high,optional"`
	Baseline  float64 `krr:"baseline,optional"`
	// Only networks have these: their width, and the number of trials whose training converged.
	NetworkWidth *int `krr:"network_width,optional"`
	Converged    *int `krr:"converged,optional"`
}
