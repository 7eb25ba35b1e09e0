package ingest

import (
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/simd"
)

var nan = math.NaN()

// flaw is a value that rules its row out: missing if NaN, and otherwise not allowed.
type flaw struct {
	slot  int
	value float64
}

// flaws returns the first flaw of each row that has one.
func (g *gatherer) flaws(b rows) map[int]flaw {
	flaws := map[int]flaw{}
	for i, s := range g.slots {
		if s.role == unused || s.role == kept {
			continue
		}
		c, filled := b.columns[i], s.role == feature && g.Missing == MissingMean
		mark := func(row int, v float64) {
			if _, ok := flaws[row]; !ok && (!filled || !math.IsNaN(v)) {
				flaws[row] = flaw{i, v}
			}
		}
		for row, null := range c.Null {
			if null {
				mark(row, nan)
			}
		}
		eachNonFinite(c.Floats, mark)
		for row := range c.Lists.Rows {
			eachNonFinite(c.Lists.Row(row), func(_ int, v float64) { mark(row, v) })
		}
		if s.role == trainWeight || s.role == testWeight {
			for row, v := range g.weights(b, s.role) {
				if v < 0 {
					mark(row, v)
				}
			}
		}
	}
	return flaws
}

func eachNonFinite(values []float64, do func(i int, v float64)) {
	const exponent = 0x7ff << 52
	if simd.SurelyFinite(values) {
		return
	}
	for i, v := range values {
		if math.Float64bits(v)&exponent == exponent {
			do(i, v)
		}
	}
}

// drop counts a row that lacks a value, or refuses it.
func (g *gatherer) drop(b rows, row int, f flaw) error {
	var problem string
	switch s := g.slots[f.slot]; {
	case math.IsInf(f.value, 0):
		problem = "is infinite; give it a finite value, or leave it empty to count as missing"
	case f.value < 0:
		problem = fmt.Sprintf("is %g, and a weight cannot be negative", f.value)
	case g.strict && (s.array || g.ownY || s.List && !b.columns[f.slot].IsNull(row)):
		problem = "holds NaN or null; mend it, or give `Missing` drop or `Missing` mean"
	case g.Missing == MissingError:
		problem = "has a missing value; fill it in, or give `Missing` drop or `Missing` mean"
	default:
		g.incomplete[f.slot]++
		return nil
	}
	return fmt.Errorf("%s: row %d: %s %s", b.source, b.seq[row]-b.start+1, g.slots[f.slot].title(), problem)
}

// dropped returns the count of incomplete rows, and the column that most of them lacked.
func (g *gatherer) dropped() (total int64, worst *slot) {
	for _, n := range g.incomplete {
		total += n
	}
	return total, g.slots[slices.Index(g.incomplete, slices.Max(g.incomplete))]
}
