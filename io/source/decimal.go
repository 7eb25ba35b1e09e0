package source

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// tens are the powers of ten that a float64 holds exactly, and fives those of five that an int64 holds.
var tens, fives = powers[float64](10, 23), powers[uint64](5, 28)

func powers[N float64 | uint64](base N, n int) []N {
	values := []N{1}
	for len(values) < n {
		values = append(values, base*values[len(values)-1])
	}
	return values
}

// plainNumber reads a number such as -12.5e3 from data[start:], correctly
// rounded, and returns where it ends. That is start if there is none.
func plainNumber(data []byte, start int, mark byte) (v float64, end int) {
	if start == len(data) {
		return 0, start
	}
	// Signs fall at random, so they are read without a branch.
	var minus, plus int
	if data[start] == '-' {
		minus = 1
	}
	if data[start] == '+' {
		plus = 1
	}
	var mantissa uint64
	first := start + minus + plus
	i, exponent := first, 0
	for ; i < len(data) && data[i]-'0' < 10; i++ {
		mantissa = 10*mantissa + uint64(data[i]-'0')
	}
	digits := i - first
	if i < len(data) && data[i] == mark {
		first = i + 1
		mantissa, i = fraction(mantissa, data, first)
		digits, exponent = digits+i-first, first-i
	}
	if digits == 0 {
		return 0, start
	}
	if i < len(data) && data[i]|0x20 == 'e' {
		var power int
		power, i = plainExponent(data, i)
		exponent += power
	}
	// One operation on two exact values rounds correctly (Clinger 1990).
	switch exact := mantissa <= 1<<53; {
	case digits > 19:
		return longNumber(data[start:i], mark), i
	case exact && exponent >= 0 && exponent < len(tens):
		v = float64(int64(mantissa)) * tens[exponent]
	case exact && exponent < 0 && -exponent < len(tens):
		v = float64(int64(mantissa)) / tens[-exponent]
	case mantissa > 0 && exponent <= 0 && -exponent < len(fives):
		v = quotient(mantissa, -exponent)
	default:
		return longNumber(data[start:i], mark), i
	}
	return math.Float64frombits(math.Float64bits(v) | uint64(minus)<<63), i
}

// fraction appends the digits at data[i:] to a mantissa, eight at a time, and returns where they end.
func fraction(mantissa uint64, data []byte, i int) (_ uint64, end int) {
	const bytewise = 0x0101010101010101
	for i+8 <= len(data) {
		word := binary.LittleEndian.Uint64(data[i:]) ^ '0'*bytewise
		n := bits.TrailingZeros64((word+0x76*bytewise|word)&(0x80*bytewise)) / 8 // the bytes below 10
		word <<= 64 - 8*n
		word = (word * (10<<8 + 1)) >> 8 & 0x00ff00ff00ff00ff
		word = (word * (100<<16 + 1)) >> 16 & 0x0000ffff0000ffff
		word = (word * (10000<<32 + 1)) >> 32
		if mantissa, i = mantissa*fives[n]<<n+word, i+n; n < 8 {
			return mantissa, i
		}
	}
	for ; i < len(data) && data[i]-'0' < 10; i++ {
		mantissa = 10*mantissa + uint64(data[i]-'0')
	}
	return mantissa, i
}

// quotient returns mantissa/10^k. It divides by 5^k to over 60 bits, and notes
// any remainder in the last, so that the one rounding to float64 is correct.
func quotient(mantissa uint64, k int) float64 {
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(fives[k])
	q, remainder := bits.Div64(mantissa<<up>>2, mantissa<<up<<62, fives[k]<<down)
	scale := math.Float64frombits(uint64(1023+down-up-62-k) << 52)
	return float64(int64(q|min(1, remainder))) * scale
}

// plainExponent reads the exponent whose letter is at data[start], if there is one.
func plainExponent(data []byte, start int) (power, end int) {
	i := start + 1
	if i < len(data) && (data[i] == '-' || data[i] == '+') {
		i++
	}
	first := i
	for ; i < len(data) && data[i]-'0' < 10; i++ {
		power = min(10*power+int(data[i]-'0'), 1<<27)
	}
	switch {
	case i == first:
		return 0, start
	case data[start+1] == '-':
		return -power, i
	}
	return power, i
}

func longNumber(token []byte, mark byte) float64 {
	if mark == ',' {
		token = bytes.Replace(token, []byte{','}, []byte{'.'}, 1)
	}
	v, _ := strconv.ParseFloat(view(token), 64) // the only error left is overflow, to an infinity
	return v
}
