// Command vector writes the routines on vectors. Each takes whole vectors
// only, and leaves the rest of a slice to Go.
package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

func main() { isa.Generate(dot, axpy, scale, addSquaredGaps, overtake) }

func dot(s isa.Set) {
	s.Function("dot", "func(x, y []float64) float64")
	x, y, n := isa.Base("x"), isa.Base("y"), isa.Len("x")
	sums := s.Zeros(4)
	unrolled(s, n, func(i int) { VFMADD231PD(s.At(y, i), s.Load(s.At(x, i)), sums[i]) }, x, y)
	VADDPD(sums[1], sums[0], sums[0])
	VADDPD(sums[3], sums[2], sums[2])
	VADDPD(sums[2], sums[0], sums[0])
	Store(s.Fold(sums[0], VADDPD), ReturnIndex(0))
	isa.Return()
}

func axpy(s isa.Set) {
	s.Function("axpy", "func(alpha float64, x, y []float64)")
	x, y, n := isa.Base("x"), isa.Base("y"), isa.Len("x")
	alpha := s.Broadcast(isa.Scalar("alpha"))
	unrolled(s, n, func(i int) {
		sum := s.Load(s.At(y, i))
		VFMADD231PD(s.At(x, i), alpha, sum)
		VMOVUPD(sum, s.At(y, i))
	}, x, y)
	isa.Return()
}

func scale(s isa.Set) {
	s.Function("scale", "func(alpha float64, x []float64)")
	x, n := isa.Base("x"), isa.Len("x")
	alpha := s.Broadcast(isa.Scalar("alpha"))
	unrolled(s, n, func(i int) {
		product := s.Vector()
		VMULPD(s.At(x, i), alpha, product)
		VMOVUPD(product, s.At(x, i))
	}, x)
	isa.Return()
}

func addSquaredGaps(s isa.Set) {
	s.Function("addSquaredGaps", "func(sums, x, y []float64)")
	sums, x, y, n := isa.Base("sums"), isa.Base("x"), isa.Base("y"), isa.Len("sums")
	isa.Loop("one", n, s.Lanes, func() {
		gap, sum := s.Load(s.At(x, 0)), s.Load(s.At(sums, 0))
		VSUBPD(s.At(y, 0), gap, gap)
		VFMADD231PD(gap, gap, sum)
		VMOVUPD(sum, s.At(sums, 0))
		isa.Advance(s.Lanes, sums, x, y)
	})
	isa.Return()
}

func overtake(s isa.Set) {
	const greater = operand.U8(0x1e)
	s.Function("overtake", "func(best, leaders, x []float64, label float64)")
	best, leaders, x, n := isa.Base("best"), isa.Base("leaders"), isa.Base("x"), isa.Len("best")
	label := s.Broadcast(isa.Scalar("label"))
	isa.Loop("one", n, s.Lanes, func() {
		value, most, leader := s.Load(s.At(x, 0)), s.Load(s.At(best, 0)), s.Load(s.At(leaders, 0))
		if s == isa.AVX512 {
			ahead := K()
			VCMPPD(greater, most, value, ahead)
			VBLENDMPD(label, leader, ahead, leader)
		} else {
			ahead := s.Vector()
			VCMPPD(greater, most, value, ahead)
			VBLENDVPD(ahead, label, leader, leader)
		}
		VMAXPD(most, value, most)
		VMOVUPD(most, s.At(best, 0))
		VMOVUPD(leader, s.At(leaders, 0))
		isa.Advance(s.Lanes, best, leaders, x)
	})
	isa.Return()
}

// unrolled runs body on each vector of n doubles, four at a time while it can.
func unrolled(s isa.Set, n reg.Register, body func(i int), pointers ...reg.Register) {
	isa.Loop("four", n, 4*s.Lanes, func() {
		for i := range 4 {
			body(i)
		}
		isa.Advance(4*s.Lanes, pointers...)
	})
	isa.Loop("one", n, s.Lanes, func() {
		body(0)
		isa.Advance(s.Lanes, pointers...)
	})
}
