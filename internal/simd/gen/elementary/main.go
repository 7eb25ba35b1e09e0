// Command elementary writes the exponential, the square root, the arctangent,
// a ReLU layer, three simple maps and two sums of squares. Each takes slices of any length.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

func main() {
	isa.Generate(exp, sqrt, atan2, relu, multiply, affine, gaps, weightedSquares, squaredDistance)
}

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

func atan2(s isa.Set) {
	s.Function("atan2", "func(angle, y, x []float64)")
	each(s, []string{"angle", "y", "x"}, func(l lanes) {
		y := l.load(1)
		l.store(0, l.apply(VORPD, l.angle(l.abs(y), l.load(2)), l.apply(VANDPD, y, constant(math.Copysign(0, -1)))))
	})
	isa.Return()
}

// angle is atan2 for a point that is not below the axis. It folds the point into the first octant, and
// turns it by π/4 if it lies past π/8, so that one division and one short series serve throughout.
func (l lanes) angle(up, x reg.VecVirtual) reg.VecVirtual {
	along := l.abs(x)
	low, high := l.apply(VMINPD, up, along), l.apply(VMAXPD, up, along)
	turned := l.less(l.apply(VMULPD, high, constant(math.Sqrt2-1)), low)
	z := l.apply(VDIVPD, l.choose(turned, l.apply(VSUBPD, low, high), low), l.choose(turned, l.apply(VADDPD, low, high), high))
	square := l.apply(VMULPD, z, z)
	angle := l.mulAdd(l.apply(VMULPD, l.polynomial(atanSeries, square), square), z, z)
	angle = l.choose(turned, l.apply(VADDPD, angle, constant(math.Pi/4)), angle)
	angle = l.choose(l.less(along, up), l.apply(VSUBPD, l.Load(constant(math.Pi/2)), angle), angle)
	return l.choose(l.less(x, constant(0)), l.apply(VSUBPD, l.Load(constant(math.Pi)), angle), angle)
}

func relu(s isa.Set) {
	s.Function("relu", "func(minus, plus, t []float64)")
	each(s, []string{"minus", "plus", "t"}, func(l lanes) {
		minus, plus := l.load(0), l.load(1)
		sin, cos := l.apply(VMULPD, minus, plus), l.apply(VMULPD, l.apply(VSUBPD, plus, minus), constant(0.5))
		VSQRTPD(sin, sin)
		angle := l.angle(sin, cos)
		VFNMADD231PD(angle, cos, sin)
		minus = l.abs(l.mulAdd(sin, constant(-1/math.Pi), minus))
		l.store(0, minus)
		l.store(1, l.apply(VSUBPD, l.Load(constant(2)), minus))
		l.store(2, l.apply(VMULPD, l.apply(VADDPD, l.load(2), cos), l.mulAdd(angle, constant(-1/math.Pi), constant(1))))
	})
	isa.Return()
}

func multiply(s isa.Set) {
	s.Function("multiply", "func(alpha float64, x, y []float64)")
	alpha := s.Broadcast(isa.Scalar("alpha"))
	each(s, []string{"x", "y"}, func(l lanes) {
		l.store(1, l.apply(VMULPD, l.apply(VMULPD, l.load(0), alpha), l.load(1)))
	})
	isa.Return()
}

func affine(s isa.Set) {
	s.Function("affine", "func(dst []float64, alpha float64, x []float64, beta float64)")
	alpha, beta := s.Broadcast(isa.Scalar("alpha")), s.Broadcast(isa.Scalar("beta"))
	each(s, []string{"dst", "x"}, func(l lanes) { l.store(0, l.mulAdd(l.load(1), alpha, beta)) })
	isa.Return()
}

func gaps(s isa.Set) {
	s.Function("gaps", "func(products []float64, own float64, others []float64, share float64) float64")
	own, share, least := s.Broadcast(isa.Scalar("own")), s.Broadcast(isa.Scalar("share")), s.Zeros(1)[0]
	each(s, []string{"products", "others"}, func(l lanes) {
		sum := l.apply(VADDPD, l.load(1), own)
		gap := l.mulAdd(l.load(0), constant(-2), sum)
		l.store(0, gap)
		VMINPD(l.apply(VSUBPD, gap, l.apply(VMULPD, sum, share)), least, least)
	})
	Store(s.Fold(least, VMINPD), ReturnIndex(0))
	isa.Return()
}

func weightedSquares(s isa.Set) {
	s.Function("weightedSquares", "func(weights, x []float64) float64")
	sum := s.Zeros(1)[0]
	each(s, []string{"weights", "x"}, func(l lanes) {
		x := l.load(1)
		VADDPD(l.apply(VMULPD, l.apply(VMULPD, l.load(0), x), x), sum, sum)
	})
	Store(s.Fold(sum, VADDPD), ReturnIndex(0))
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
