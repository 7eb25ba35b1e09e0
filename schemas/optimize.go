package schemas

// TraceRow is a measure's error after some steps of optimisation. Step 0 is the start.
type TraceRow struct {
	Step               int     `krr:"step"`
	Eg                 float64 `krr:"eg"`
	ParticipationRatio float64 `krr:"participation_ratio"`
	// Measured is the mean error of real fits, and NaN at a step that they did not check.
	Measured   float64 `krr:"measured"`
	MeasuredSE float64 `krr:"measured_se"`
	// Chosen marks the step whose measure was returned.
	Chosen bool `krr:"chosen"`
}

// SelectedRow is a point to train on.
type SelectedRow struct {
	ID int64 `krr:"id"`
}

// RankedRow is a row of a pool to have labelled. The best has rank 1.
type RankedRow struct {
	ID   int64 `krr:"id"`
	Rank int   `krr:"rank"`
}
