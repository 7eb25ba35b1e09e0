// Package schemas defines the tables that pass between stages: a plain struct
// for each kind, its columns, and what makes it valid.
//
// Every struct turns into a [Table] with its Table method, and the kinds that a
// stage reads come back with a function such as [GramFrom]. In Go, NaN stands
// for a null number.
package schemas

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Version is the format of the tables that this release writes.
const Version = 1

// Table is named columns of one length: any table, as a file holds it.
type Table struct {
	Columns []Column
	History History
	// Points is what a spectrum keeps of its points. Files hold it as metadata.
	Points *Table
	// Metadata holds what else belongs to the table as a whole, as JSON by name. Only Parquet files keep it.
	Metadata map[string]json.RawMessage
}

// Validate returns an error unless the columns are well formed and of one length.
func (t Table) Validate() error {
	for _, c := range t.Columns {
		if err := c.validate(); err != nil {
			return err
		}
		if c.Len() != t.Len() {
			return fmt.Errorf("%q has %d rows and the table has %d", c.Name, c.Len(), t.Len())
		}
	}
	if t.Points != nil {
		return t.Points.Validate()
	}
	return nil
}

// Len returns the number of rows.
func (t Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return t.Columns[0].Len()
}

// Names returns the column names in order.
func (t Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// Column returns the column of that name, if there is one.
func (t Table) Column(name string) (Column, bool) {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		return Column{}, false
	}
	return t.Columns[i], true
}

// Has reports whether the table has every one of the columns.
func (t Table) Has(names ...string) bool {
	for _, name := range names {
		if _, ok := t.Column(name); !ok {
			return false
		}
	}
	return true
}

// Numbers returns a column of numbers with NaN for its nulls, or nil when there is no such column.
func (t Table) Numbers(name string) ([]float64, error) {
	c, ok := t.Column(name)
	if !ok {
		return nil, nil
	}
	return c.Numbers()
}

// Led returns the table with the named columns first, in that order. It passes over a name that the table lacks.
func (t Table) Led(names ...string) Table {
	place := func(c Column) uint { return uint(slices.Index(names, c.Name)) } // the others come last
	t.Columns = slices.Clone(t.Columns)
	slices.SortStableFunc(t.Columns, func(a, b Column) int { return cmp.Compare(place(a), place(b)) })
	return t
}

// Tagged returns the table with one more column, which repeats a text on every row.
func (t Table) Tagged(name, value string) (Table, error) {
	if t.Has(name) {
		return t, fmt.Errorf("the table already has a column %q; give the tag another name", name)
	}
	t.Columns = append(slices.Clip(t.Columns), Texts(name, slices.Repeat([]string{value}, t.Len())))
	return t, nil
}
