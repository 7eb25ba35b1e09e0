package schemas

import "cmp"

// Dataset is points with their features.
type Dataset struct {
	Points
	X       Matrix // a row of features for each point
	History History
}

// NewDataset returns the points x with targets y, which may be empty, numbered from 0 and equally weighted.
func NewDataset(x, y Matrix) Dataset {
	return Dataset{Points: Points{ID: Sequence(x.Rows), Y: y}, X: x}
}

// Table lays the dataset out in columns.
func (d Dataset) Table() Table {
	return Table{Columns: d.columns(Lists("x", d.X)), History: d.History}
}

// DatasetFrom reads a valid dataset out of a table, whose data it shares.
func DatasetFrom(t Table) (Dataset, error) {
	d := decoder{table: t, err: t.expect(KindDataset)}
	dataset := Dataset{Points: d.points(), X: d.matrix("x"), History: t.History}
	return dataset, cmp.Or(d.err, dataset.Validate())
}

// Validate returns the first thing wrong with the dataset.
func (d Dataset) Validate() error { return d.validateWith("x", d.X) }
