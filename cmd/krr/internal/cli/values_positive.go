package cli

import (
	"fmt"
	"math"
	"strconv"
)

// oneOrMore is a flag that takes a whole number above zero. Left out, it is 0.
type oneOrMore int

func (n *oneOrMore) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64) // as in a list, 1e3 will do
	if *n = oneOrMore(value); err != nil || value < 1 || value > 1e15 || float64(*n) != value {
		return fmt.Errorf("%q is not a whole number of 1 or more", text)
	}
	return nil
}

// aboveZero is a flag that takes a finite number above zero. Left out, it is 0.
type aboveZero float64

func (x *aboveZero) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if *x = aboveZero(value); err != nil || !(value > 0 && value <= math.MaxFloat64) {
		return fmt.Errorf("%q is not a number above zero", text)
	}
	return nil
}
