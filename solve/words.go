package solve

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/phrase"
)

// whole writes a count as people read it: "1,797".
func whole(n int) string { return humanize.Comma(int64(n)) }

// span describes a list of sizes or ridges: "ridge 0.001", "20 sizes from 10 to 1,000".
func span[T int | float64](noun string, values []T) string {
	format := func(v T) string {
		if size, ok := any(v).(int); ok {
			return whole(size)
		}
		return fmt.Sprintf("%.4g", float64(v))
	}
	if len(values) == 1 {
		return noun + " " + format(values[0])
	}
	return fmt.Sprintf("%s from %s to %s", phrase.Count(len(values), noun), format(slices.Min(values)), format(slices.Max(values)))
}
