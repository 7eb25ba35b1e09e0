package ingest

import "fmt"

func countsFrom(origin int64, values []float64) bool {
	for i, v := range values {
		if v != float64(origin+int64(i)) {
			return false
		}
	}
	return true
}

// followCounters clears the mark of each counter that stops counting in these rows.
func (p *plan) followCounters(b rows) error {
	for i, s := range p.slots {
		if !s.counter {
			continue
		}
		values, _ := b.columns[i].Numbers()
		// The count runs on through several files, or starts again in each.
		s.counter = countsFrom(s.origin+b.seq[0], values) || countsFrom(s.origin+b.seq[0]-b.start, values)
		if !s.counter && p.Unique {
			return fmt.Errorf("column %q counts the first rows but not all, so `Unique` cannot tell whether it is a feature; name it in `Drop` or `Features`", s.Name)
		}
	}
	return nil
}

// settleCounters leaves out a column that numbers the rows, and warns of other counters.
func (p *plan) settleCounters() {
	for _, s := range p.slots {
		switch {
		case !s.counter, axisName.MatchString(s.Name):
		case p.numbersRows(s):
			p.leaveOut(s, "counts the rows")
		default:
			p.step.Warnf("feature %q goes up by one on every row; if it only numbers them, `Drop` it", s.Name)
		}
		s.counter = false
	}
}

func (p *plan) numbersRows(s *slot) bool {
	return s.counter && (s.origin == 0 || s.origin == 1) && !axisName.MatchString(s.Name) && len(p.with(feature)) > 1
}
