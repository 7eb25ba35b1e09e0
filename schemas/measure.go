package schemas

import (
	"cmp"
	"fmt"
	"slices"
)

// Measure gives points a weight, by id. A point that it leaves out has none.
type Measure struct {
	ID      []int64
	Weight  []float64
	Carried []Column // the points' label and kept columns
	History History
}

// Table lays the measure out in columns. A kept column called weight becomes kept_weight.
func (m Measure) Table() Table {
	return Table{Columns: Beside([]Column{Ints("id", m.ID), Floats("weight", m.Weight)}, m.Carried...), History: m.History}
}

// MeasureFrom reads a measure out of a table.
func MeasureFrom(t Table) (Measure, error) {
	if !t.Has("id", "weight") {
		return Measure{}, fmt.Errorf(`a measure needs columns "id" and "weight", and this table has %q`, t.Names())
	}
	if err := t.Validate(); err != nil {
		return Measure{}, err
	}
	d := decoder{table: t}
	m := Measure{ID: d.wholes("id"), Weight: d.numbers("weight"), History: t.History}
	if d.err != nil {
		return Measure{}, d.err
	}
	return m, m.Validate()
}

// Validate returns the first thing wrong with the measure.
func (m Measure) Validate() error {
	if len(m.ID) == 0 || len(m.ID) != len(m.Weight) {
		return fmt.Errorf("the measure has %d ids and %d weights; it needs a weight for each of one or more ids", len(m.ID), len(m.Weight))
	}
	return cmp.Or(checkUnique("id", m.ID), checkWeights("weight", m.Weight))
}

// TrainedOn returns the points under another training measure. The test measure stays as it was.
func (p Points) TrainedOn(m Measure) (Points, error) {
	weights, err := p.weigh(m)
	if err != nil {
		return p, err
	}
	p.Original, p.TestWeight, p.TrainWeight = p.OriginalMeasure(), p.TestMeasure(), weights
	return p, nil
}

// TestedOn returns the points under another test measure.
func (p Points) TestedOn(m Measure) (Points, error) {
	weights, err := p.weigh(m)
	p.TestWeight, p.Uncovered = weights, nil
	return p, err
}

func (p Points) weigh(m Measure) ([]float64, error) {
	if err := cmp.Or(p.Validate(), m.Validate()); err != nil {
		return nil, err
	}
	rowOf := make(map[int64]int, p.Len())
	for row, id := range p.ID {
		rowOf[id] = row
	}
	weights := make([]float64, p.Len())
	for i, id := range m.ID {
		row, ok := rowOf[id]
		if !ok {
			return nil, fmt.Errorf("row %d: no point has id %d; the ids run from %d to %d, and come from \"krr ingest\"",
				i+1, id, slices.Min(p.ID), slices.Max(p.ID))
		}
		weights[row] = m.Weight[i]
	}
	return weights, nil
}
