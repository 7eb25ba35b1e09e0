//go:build !linux

package dense

func zeros(n int) []float64 { return make([]float64, n) }
