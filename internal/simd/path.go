// Package simd holds the few routines that are worth writing in vector
// assembly, each with a plain Go form, and the choice among them.
package simd

import (
	"os"
	"slices"
)

// Path is the instruction set that the routines use.
type Path int

// The paths, slowest first.
const (
	Go Path = iota
	NEON
	AVX2
	AVX512
)

// String returns the path's name as KRR_SIMD spells it.
func (p Path) String() string { return [...]string{"go", "neon", "avx2", "avx512"}[p] }

// Active is the path in use: the one that KRR_SIMD names if this processor and
// build can run it, and otherwise the best that they can. Only read it.
var Active = choose(supported(), os.Getenv("KRR_SIMD"))

func choose(paths []Path, name string) Path {
	for _, p := range paths {
		if p.String() == name {
			return p
		}
	}
	return slices.Max(paths)
}
