// Command secular writes the sums and products over the poles of a secular
// equation, and over the modes of a spectrum. Division limits them, so they are not unrolled.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

var unity = ConstData("unity", F64(1))

func main() { isa.Generate(poleSums, poleTerms, rootRatios, shares) }

// overPoles runs body on each vector of weights and of gaps (pole − origin) − offset.
func overPoles(s isa.Set, body func(weight, gap reg.VecVirtual)) {
	poles, weights := isa.Base("poles"), isa.Base("weights")
	origin, offset := s.Broadcast(isa.Scalar("origin")), s.Broadcast(isa.Scalar("offset"))
	isa.Loop("pole", isa.Len("poles"), s.Lanes, func() {
		gap := s.Load(s.At(poles, 0))
		VSUBPD(origin, gap, gap)
		VSUBPD(offset, gap, gap)
		body(s.Load(s.At(weights, 0)), gap)
		isa.Advance(s.Lanes, poles, weights)
	})
}

func poleSums(s isa.Set) {
	s.Function("poleSums", "func(poles, weights []float64, origin, offset float64) (sum, slope float64)")
	one, sums := s.Broadcast(unity), s.Zeros(2)
	overPoles(s, func(weight, gap reg.VecVirtual) {
		VDIVPD(gap, one, gap)
		VMULPD(gap, weight, weight)
		VADDPD(weight, sums[0], sums[0])
		VFMADD231PD(gap, weight, sums[1])
	})
	for i, sum := range sums {
		Store(s.Fold(sum, VADDPD), ReturnIndex(i))
	}
	isa.Return()
}

func poleTerms(s isa.Set) {
	s.Function("poleTerms", "func(dst, poles, weights []float64, origin, offset, scale float64)")
	dst, scale := isa.Base("dst"), s.Broadcast(isa.Scalar("scale"))
	overPoles(s, func(weight, gap reg.VecVirtual) {
		VMULPD(scale, weight, weight)
		VDIVPD(gap, weight, weight)
		VMOVUPD(weight, s.At(dst, 0))
		isa.Advance(s.Lanes, dst)
	})
	isa.Return()
}

func rootRatios(s isa.Set) {
	s.Function("rootRatios", "func(origins, offsets, poles []float64, x float64) float64")
	origins, offsets, poles := isa.Base("origins"), isa.Base("offsets"), isa.Base("poles")
	x, product := s.Broadcast(isa.Scalar("x")), s.Broadcast(unity)
	isa.Loop("root", isa.Len("poles"), s.Lanes, func() {
		root, pole := s.Load(s.At(origins, 0)), s.Load(s.At(poles, 0))
		VSUBPD(x, root, root)
		VADDPD(s.At(offsets, 0), root, root)
		VSUBPD(x, pole, pole)
		VDIVPD(pole, root, root)
		VMULPD(root, product, product)
		isa.Advance(s.Lanes, origins, offsets, poles)
	})
	Store(s.Fold(product, VMULPD), ReturnIndex(0))
	isa.Return()
}

func shares(s isa.Set) {
	s.Function("shares", "func(values, weights []float64, scale, shift float64) (d, h, dd, dh, hh float64)")
	values, weights, sums := isa.Base("values"), isa.Base("weights"), s.Zeros(5)
	one, scale, shift := s.Broadcast(unity), s.Broadcast(isa.Scalar("scale")), s.Broadcast(isa.Scalar("shift"))
	isa.Loop("value", isa.Len("values"), s.Lanes, func() {
		d, h, wd, wh := s.Vector(), s.Vector(), s.Vector(), s.Vector()
		VMULPD(s.At(values, 0), scale, d)
		VADDPD(shift, d, h)
		VDIVPD(h, one, h)
		VMULPD(h, d, d)
		VMULPD(shift, h, h)
		VMULPD(s.At(weights, 0), d, wd)
		VMULPD(s.At(weights, 0), h, wh)
		VADDPD(wd, sums[0], sums[0])
		VADDPD(wh, sums[1], sums[1])
		VFMADD231PD(wd, d, sums[2])
		VFMADD231PD(wd, h, sums[3])
		VFMADD231PD(wh, h, sums[4])
		isa.Advance(s.Lanes, values, weights)
	})
	for i, sum := range sums {
		Store(s.Fold(sum, VADDPD), ReturnIndex(i))
	}
	isa.Return()
}
