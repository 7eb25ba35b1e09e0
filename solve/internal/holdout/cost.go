package holdout

import (
	"github.com/krr-toolkit/krr/internal/job"
)

// batchBytes bounds the memory of the trials that run side by side. A larger one uses all threads by itself.
const batchBytes = 64e6

func sideBySide(trialBytes float64) int { return int(max(1, min(32, batchBytes/trialBytes))) }

// trialBytes returns the memory of a trial of so many settings, when its matrices are not singular.
func (h Fits) trialBytes(largest, settings int) float64 {
	points, outputs := h.Y.Rows, h.Y.Cols
	held := min(settings, settingsAtOnce(outputs))
	return job.Doubles(largest, largest+256) + job.Doubles(held*outputs, points+2*largest) + h.outcomeBytes(settings)
}

// outcomeBytes allows for the squared error and any metric.
func (h Fits) outcomeBytes(settings int) float64 {
	terms := 1 + h.Y.Cols
	if h.Classes {
		terms = 3
	}
	return job.Doubles(settings*terms, h.Y.Rows)
}

// Bytes returns the peak memory of Run, K left out. A singular matrix takes more, and is admitted when it is met.
func (h Fits) Bytes(largest, settings int) float64 {
	trial := h.trialBytes(largest, settings)
	return max(trial, min(batchBytes, 32*trial)) + h.outcomeBytes(settings)
}

// trialFlops estimates the work of one trial up to a size.
func (h Fits) trialFlops(size int) float64 {
	p := float64(size)
	return 2*p*p*p/3 + (20*p+2000)*float64(h.Y.Rows*h.Y.Cols)
}

// Flops estimates the work of Run on sizes that ascend, at one ridge.
func (h Fits) Flops(sizes []int) (flops float64) {
	rows, counted := h.Rows(), 0
	for i := len(sizes) - 1; i >= 0; i-- {
		trials := h.trialsAt(min(sizes[i], rows), rows)
		flops, counted = flops+float64(max(0, trials-counted))*h.trialFlops(min(sizes[i], rows)), max(trials, counted)
	}
	return flops
}
