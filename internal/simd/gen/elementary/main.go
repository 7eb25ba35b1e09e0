// Command elementary writes the exponential, the square root, the arctangent
// and the squared distance. Each takes slices of any length.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

func main() { isa.Generate(exp, sqrt, atan2, squaredDistance) }

// The polynomials are Taylor series economised with Chebyshev polynomials, lowest power first.
var (
	// exp r for |r| ≤ ½ log 2, within 2e-17.
	expSeries = []float64{1, 1, 0.5000000000000001, 0.1666666666666667, 0.04166666666662374, 0.00833333333332607,
		0.0013888888917408333, 0.00019841269875050602, 2.4801520994318236e-05, 2.7557255109098465e-06,
		2.7620231608750013e-07, 2.5105337938760716e-08}
	// (atan z − z)/z³ in powers of z², for |z| ≤ tan π/8, within 4e-17.
	atanSeries = []float64{-0.3333333333333333, 0.1999999999999555, -0.142857142846703, 0.1111111101539884,
		-0.09090904578363243, 0.07692183084988473, -0.06664508587737544, 0.05858113611572696, -0.0508521650971275,
		0.03922367097955391, -0.019165732840266198}
)

// exp takes exp x = 2ⁿ exp r, with n the whole number nearest to x/log 2.
func exp(s isa.Set) {
	const (
		floor   = -708
		rounder = 0x1.8p52 + 1023 // adding it leaves n's exponent field in the lowest bits
		ln2High = 0x1.62e42feep-1 // short, so that its product with n is exact
	)
	s.Function("exp", "func(x []float64)")
	each(s, []string{"x"}, func(l lanes) {
		x := l.load(0)
		kept := l.apply(VMAXPD, x, constant(floor))
		rounded := l.mulAdd(kept, constant(math.Log2E), constant(rounder))
		n := l.apply(VSUBPD, rounded, constant(rounder))
		VFMADD231PD(constant(-ln2High), n, kept)
		VFMADD231PD(constant(ln2High-math.Ln2), n, kept)
		VPSLLQ(U8(52), rounded, rounded)
		l.store(0, l.choose(l.less(x, constant(floor)), constant(0), l.apply(VMULPD, l.polynomial(expSeries, kept), rounded)))
	})
	isa.Return()
}

func sqrt(s isa.Set) {
	s.Function("sqrt", "func(x []float64)")
	each(s, []string{"x"}, func(l lanes) {
		x := l.load(0)
		VSQRTPD(x, x)
		l.store(0, x)
	})
	isa.Return()
}

// atan2 folds the point into the first octant, and turns it by π/4 if it lies
// past π/8, so that one division and one short series serve the whole circle.
func atan2(s isa.Set) {
	s.Function("atan2", "func(angle, y, x []float64)")
	each(s, []string{"angle", "y", "x"}, func(l lanes) {
		y, x, sign := l.load(1), l.load(2), constant(math.Copysign(0, -1))
		magnitude := constant(math.Float64frombits(1<<63 - 1))
		up, along := l.apply(VANDPD, y, magnitude), l.apply(VANDPD, x, magnitude)
		low, high := l.apply(VMINPD, up, along), l.apply(VMAXPD, up, along)
		turned := l.less(l.apply(VMULPD, high, constant(math.Sqrt2-1)), low)
		z := l.apply(VDIVPD, l.choose(turned, l.apply(VSUBPD, low, high), low), l.choose(turned, l.apply(VADDPD, low, high), high))
		square := l.apply(VMULPD, z, z)
		angle := l.mulAdd(l.apply(VMULPD, l.polynomial(atanSeries, square), square), z, z)
		angle = l.choose(turned, l.apply(VADDPD, angle, constant(math.Pi/4)), angle)
		angle = l.choose(l.less(along, up), l.apply(VSUBPD, l.Load(constant(math.Pi/2)), angle), angle)
		angle = l.choose(l.less(x, constant(0)), l.apply(VSUBPD, l.Load(constant(math.Pi)), angle), angle)
		l.store(0, l.apply(VORPD, angle, l.apply(VANDPD, y, sign)))
	})
	isa.Return()
}

func squaredDistance(s isa.Set) {
	s.Function("squaredDistance", "func(a float64, x []float64, b float64, y []float64) float64")
	a, b, sum := s.Broadcast(isa.Scalar("a")), s.Broadcast(isa.Scalar("b")), s.Zeros(1)[0]
	each(s, []string{"x", "y"}, func(l lanes) {
		difference := l.apply(VSUBPD, l.apply(VMULPD, l.load(0), a), l.apply(VMULPD, l.load(1), b))
		VADDPD(l.apply(VMULPD, difference, difference), sum, sum)
	})
	Store(s.Fold(sum, VADDPD), ReturnIndex(0))
	isa.Return()
}
