package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/solve"
)

// maxListLength bounds a list of numbers.
const maxListLength = 100_000

// numbers is a flag that takes 10,25,50, or 10:1000:20 for 20 values evenly spaced in the logarithm.
type numbers []float64

func (n *numbers) UnmarshalText(text []byte) error {
	return eachItem(string(text), func(values []float64, _ bool) error {
		*n = append(*n, values...)
		return nil
	})
}

// sizes is a list of whole numbers. A range is rounded, and loses the repeats that this makes.
type sizes []int

func (s *sizes) UnmarshalText(text []byte) error {
	return eachItem(string(text), func(values []float64, isRange bool) error {
		for _, v := range values {
			whole := math.Round(v)
			if whole < 1 || whole > 1e15 || whole != v && !isRange {
				return fmt.Errorf("%g is no size; give whole numbers from 1 to 1e15", v)
			}
			*s = append(*s, int(whole))
		}
		*s = slices.Compact(*s)
		return nil
	})
}

// ridges is a list of numbers, or "best".
type ridges struct {
	values numbers
	best   bool
}

func (r *ridges) UnmarshalText(text []byte) error {
	if r.best = string(text) == "best"; r.best {
		return nil
	}
	return r.values.UnmarshalText(text)
}

// eachItem hands over the values of each comma-separated number or range.
func eachItem(list string, take func(values []float64, isRange bool) error) error {
	total := 0
	for item := range strings.SplitSeq(list, ",") {
		values, err := parseItem(item)
		if err != nil {
			return err
		}
		if total += len(values); total > maxListLength {
			return fmt.Errorf("a list holds at most %d numbers", maxListLength)
		}
		if err := take(values, strings.Contains(item, ":")); err != nil {
			return err
		}
	}
	return nil
}

func parseItem(item string) ([]float64, error) {
	var parts []float64
	for part := range strings.SplitSeq(item, ":") {
		v, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("%q is not a finite number; write a list as 10,25,50 or 10:1000:20", part)
		}
		parts = append(parts, v)
	}
	switch {
	case len(parts) == 1:
		return parts, nil
	case len(parts) != 3 || parts[0] <= 0 || parts[1] <= 0:
		return nil, fmt.Errorf("%q is no range; write FIRST:LAST:COUNT with both ends above zero, such as 10:1000:20", item)
	case parts[2] != math.Trunc(parts[2]) || parts[2] < 2 || parts[2] > maxListLength:
		return nil, fmt.Errorf("the count in %q must be a whole number from 2 to %d", item, maxListLength)
	}
	return solve.LogSpaced(parts[0], parts[1], int(parts[2])), nil
}

// byteSize is a flag that takes 8GB or 512MiB.
type byteSize uint64

func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size == 0 {
		return fmt.Errorf("%q is no amount of memory; write it as 8GB or 512MiB", text)
	}
	*b = byteSize(size)
	return nil
}

// tag is a flag that takes name=value.
type tag struct{ name, value string }

func (t *tag) UnmarshalText(text []byte) error {
	var found bool
	if t.name, t.value, found = strings.Cut(string(text), "="); !found || t.name == "" {
		return fmt.Errorf("%q is no tag; write it as name=value", text)
	}
	return nil
}
