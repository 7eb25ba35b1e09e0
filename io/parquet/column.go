package parquet

import (
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// newColumn allocates the rows of a field that is not Float. Width is the length of its lists.
func newColumn(f Field, rows, width int) schemas.Column {
	c := schemas.Column{Name: f.Name, Type: f.Type, Single: f.single && f.Type == schemas.List}
	switch f.Type {
	case schemas.Int:
		c.Ints = make([]int64, rows)
	case schemas.Bool:
		c.Bools = make([]bool, rows)
	case schemas.Text:
		c.Texts = make([]string, rows)
	case schemas.List:
		c.Lists = dense.New(rows, width)
	}
	c.Null = make([]bool, rows)
	return c
}

// trimNulls drops the null marks of the columns that have no null.
func trimNulls(columns []schemas.Column) {
	for i, c := range columns {
		if !slices.Contains(c.Null, true) {
			columns[i].Null = nil
		}
	}
}

func cellsInRow(columns []schemas.Column) (cells int) {
	for _, c := range columns {
		cells += max(1, c.Lists.Cols)
	}
	return cells
}
