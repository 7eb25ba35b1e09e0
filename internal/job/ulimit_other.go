//go:build !linux

package job

import "math"

func addressSpace() float64 { return math.Inf(1) }
