package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// Points is what datasets, gram tables and spectra know of each point, beside its features.
type Points struct {
	// ID is the point's row in its source, from 0. No two points share one.
	ID []int64
	// Y holds the targets, one column an output. It is empty for unlabelled points.
	Y Matrix
	// TrainWeight is nil for uniform training. It need not sum to 1.
	TrainWeight []float64
	// TestWeight is nil for testing like training.
	TestWeight []float64
	// Group is the same on points that are held out together, such as copies or one patient's visits.
	// It is nil when that is not known, and the stages then group the points that the kernel cannot tell apart.
	Group []int64
	// Uncovered is nil unless TestWeight was matched to unlabelled test rows. It is then the share of those that are unlike any point.
	Uncovered *float64
	// Carried holds "label", if there is one, and the kept columns.
	Carried []Column
	// Original is the training measure that TrainedOn replaced, or nil. Tables do not hold it.
	Original Weights
}

// GroupColumn is the name of [Points.Group] in a table.
const GroupColumn = "holdout_group"

const uncoveredColumn = "test_uncovered"

// Reserved reports whether a name has its own meaning in a dataset or gram table, so that no kept column may take it.
func Reserved(name string) bool {
	return slices.Contains([]string{"id", "x", "k", "position", "y", "train_weight", "test_weight", GroupColumn, uncoveredColumn}, name)
}

// Len returns the number of points.
func (p Points) Len() int { return len(p.ID) }

// HasClasses reports whether the targets code classes: ±1 for two, one-hot for more.
func (p Points) HasClasses() bool {
	for i := range p.Y.Rows {
		y := p.Y.Row(i)
		signed := len(y) == 1 && y[0]*y[0] == 1
		oneHot := len(y) > 1 && floats.Max(y) == 1 && floats.Norm(y, 1) == 1
		if !signed && !oneHot {
			return false
		}
	}
	return !p.Y.Empty()
}

// Take returns the given points, in the given order.
func (p Points) Take(rows []int) Points {
	out := Points{ID: take(p.ID, rows), Y: takeRows(p.Y, rows), Group: take(p.Group, rows), Uncovered: p.Uncovered,
		TrainWeight: take(p.TrainWeight, rows), TestWeight: take(p.TestWeight, rows), Original: take(p.Original, rows)}
	for _, c := range p.Carried {
		out.Carried = append(out.Carried, c.Take(rows))
	}
	return out
}

// Validate returns the first thing wrong with the points.
func (p Points) Validate() error {
	if p.Len() == 0 {
		return errors.New("there are no points: ID is empty")
	}
	if err := checkShape("y", p.Y); err != nil {
		return err
	}
	if p.Y.Cols > 0 && p.Y.Rows == 0 {
		return errors.New(`"y" has columns but no rows; leave it zero for unlabelled points`)
	}
	columns := p.columns()
	if p.Original != nil {
		columns = append(columns, Floats("Original", p.Original))
	}
	if err := (Table{Columns: columns}).Validate(); err != nil {
		return err
	}
	return cmp.Or(checkUnique("id", p.ID), checkFinite("y", p.Y),
		checkWeights("train_weight", p.TrainWeight), checkWeights("test_weight", p.TestWeight))
}

// validateWith also checks the matrix that has a row for each point.
func (p Points) validateWith(name string, m Matrix) error {
	if m.Empty() {
		return fmt.Errorf("%q holds no numbers", name)
	}
	return cmp.Or(p.Validate(), checkLength(name, m.Rows, p.Len()), checkFinite(name, m))
}

func checkUnique(name string, values []int64) error {
	rising := true
	for i := 1; rising && i < len(values); i++ {
		rising = values[i-1] < values[i]
	}
	if rising { // as most are, which saves a map
		return nil
	}
	rowOf := make(map[int64]int, len(values))
	for i, v := range values {
		if first, seen := rowOf[v]; seen {
			return fmt.Errorf("row %d repeats %s %d of row %d; each may appear once", i+1, name, v, first+1)
		}
		rowOf[v] = i
	}
	return nil
}

// columns lays the points out with the given columns after the id.
func (p Points) columns(own ...Column) []Column {
	columns := append([]Column{Ints("id", p.ID)}, own...)
	if !p.Y.Empty() {
		columns = append(columns, Lists("y", p.Y))
	}
	kept := p.Carried
	if len(kept) > 0 && kept[0].Name == "label" {
		columns, kept = append(columns, kept[0]), kept[1:]
	}
	if p.TrainWeight != nil {
		columns = append(columns, Floats("train_weight", p.TrainWeight))
	}
	if p.TestWeight != nil {
		columns = append(columns, Floats("test_weight", p.TestWeight))
	}
	if p.Uncovered != nil {
		columns = append(columns, Floats(uncoveredColumn, slices.Repeat([]float64{*p.Uncovered}, p.Len())))
	}
	if p.Group != nil {
		columns = append(columns, Ints(GroupColumn, p.Group))
	}
	return append(columns, kept...)
}

func (d *decoder) points() Points {
	p := Points{ID: d.wholes("id"), Y: d.matrix("y"),
		TrainWeight: d.numbers("train_weight"), TestWeight: d.numbers("test_weight")}
	if c, ok := d.table.Column(GroupColumn); ok {
		p.Group = c.Codes()
	}
	if d.table.Has(uncoveredColumn) {
		p.Uncovered = new(d.constant(uncoveredColumn))
	}
	if p.ID == nil {
		p.ID = Sequence(d.table.Len())
	}
	for _, c := range d.table.Columns {
		pandasIndex := strings.HasPrefix(c.Name, "__index_level_")
		if !Reserved(c.Name) && !pandasIndex {
			p.Carried = append(p.Carried, c)
		}
	}
	return p
}
