package dense

import "math"

// Float16 returns the value of an IEEE 754 half-precision number: a sign, five bits of exponent and ten of fraction.
func Float16(bits uint16) float64 {
	exponent, fraction := uint64(bits>>10&0x1f), uint64(bits&0x3ff)
	var v float64
	switch exponent {
	case 0: // subnormal
		v = float64(fraction) * 0x1p-24
	case 0x1f: // infinite, or NaN
		v = math.Float64frombits(0x7ff<<52 | fraction<<42)
	default:
		v = math.Float64frombits((exponent-15+1023)<<52 | fraction<<42)
	}
	return math.Float64frombits(math.Float64bits(v) | uint64(bits>>15)<<63)
}
