package ingest

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

var nan = math.NaN()

// flaw is a value that rules its row out: missing if NaN, and otherwise not allowed.
type flaw struct {
	slot  int
	value float64
}

// flaws returns the first flaw of each row that has one.
func (p *plan) flaws(b rows) map[int]flaw {
	flaws := map[int]flaw{}
	for i, s := range p.slots {
		if s.role == unused || s.role > group || s.role == group && b.columns[i].Null == nil {
			continue
		}
		c := b.columns[i]
		mark := func(row int, v float64) {
			switch f, ok := flaws[row]; {
			case math.IsNaN(v) && p.tolerates(s, b, i, row):
				p.incomplete = true
			case !ok || p.lacksAnswer(f) && (b.testSource && !p.isAnswer(i) || p.PoolSample > 0 && s.role == feature): // an unlabelled row must be sound otherwise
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
			for row, v := range p.weights(b, s.role) {
				if v < 0 {
					mark(row, v)
				}
			}
		}
	}
	return flaws
}

// tolerates reports whether a missing value leaves its row usable.
func (p *plan) tolerates(s *slot, b rows, slot, row int) bool {
	if s.role == group {
		return b.testSource || p.Group == ""
	}
	return s.role == feature && p.Missing != MissingDrop && p.Missing != MissingError && !p.failed(s, b.columns[slot], row)
}

// failed reports whether a missing value shows a failed computation, and the user has not said what to do about those.
func (p *plan) failed(s *slot, c schemas.Column, row int) bool {
	return p.strict && (s.array || p.ownY || s.List && !c.IsNull(row))
}

func (p *plan) isAnswer(slot int) bool {
	return p.slots[slot].role == target || p.slots[slot].role == label
}

func (p *plan) lacksAnswer(f flaw) bool { return p.isAnswer(f.slot) && math.IsNaN(f.value) }

// refuseInfinite returns an error for the first of some new rows that has an infinite feature.
func (p *plan) refuseInfinite(b rows) error {
	flaws := p.flaws(b)
	if len(flaws) == 0 {
		return nil
	}
	row := slices.Min(slices.Collect(maps.Keys(flaws)))
	return p.refuse(b, row, flaws[row])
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

// refuse returns the error of a flaw, or nil if it only drops its row.
func (p *plan) refuse(b rows, row int, f flaw) error {
	var problem string
	s := p.slots[f.slot]
	remedy := map[bool]string{true: "`Missing` drop or `Missing` fill", false: "`Missing` drop"}[s.role == feature]
	switch {
	case math.IsInf(f.value, 0):
		problem = "is infinite; give it a finite value, or leave it empty to count as missing"
	case f.value < 0:
		problem = fmt.Sprintf("is %g, and a weight cannot be negative", f.value)
	case s.role == group && p.Missing != MissingDrop:
		problem = "has a missing value, and every row needs a group; fill it in, or give `Missing` drop"
	case p.failed(s, b.columns[f.slot], row):
		problem = "holds NaN or null; mend it, or give " + remedy
	case p.Missing == MissingError:
		problem = "has a missing value; fill it in, or give " + remedy
	default:
		return nil
	}
	return fmt.Errorf("%s: row %d: %s %s", b.source, b.seq[row]-b.start+1, s.title(), problem)
}

// dropped returns the count of incomplete rows, and the column that most of them lacked.
func (g *gatherer) dropped() (total int64, worst *slot) {
	for _, n := range g.lacking {
		total += n
	}
	return total, g.slots[slices.Index(g.lacking, slices.Max(g.lacking))]
}
