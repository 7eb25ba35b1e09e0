package schemas

import (
	"fmt"
	"math"
	"strconv"
)

// Type is what a column holds.
type Type int

// The types of column.
const (
	Float Type = iota
	Int
	Bool
	Text
	List // numbers, as many on every row: a matrix
)

func (t Type) String() string {
	return [...]string{"numbers", "whole numbers", "booleans", "text", "lists of numbers"}[t]
}

// Column is one column of a table. Its values are in the field that Type names.
type Column struct {
	Name   string
	Type   Type
	Floats []float64
	Ints   []int64
	Bools  []bool
	Texts  []string
	Lists  Matrix
	// Null marks the null rows, and is nil when there are none. Floats use NaN instead.
	Null []bool
	// Single says that the lists are stored in single precision.
	Single bool
}

// Floats returns a column of numbers, in which NaN is null.
func Floats(name string, values []float64) Column {
	return Column{Name: name, Type: Float, Floats: values}
}

// Ints returns a column of whole numbers.
func Ints(name string, values []int64) Column { return Column{Name: name, Type: Int, Ints: values} }

// Bools returns a column of booleans.
func Bools(name string, values []bool) Column { return Column{Name: name, Type: Bool, Bools: values} }

// Texts returns a column of text.
func Texts(name string, values []string) Column { return Column{Name: name, Type: Text, Texts: values} }

// Lists returns a column that holds a matrix, one row a row.
func Lists(name string, values Matrix) Column { return Column{Name: name, Type: List, Lists: values} }

// Len returns the number of rows.
func (c Column) Len() int {
	return len(c.Floats) + len(c.Ints) + len(c.Bools) + len(c.Texts) + c.Lists.Rows
}

// validate refuses a column whose values are not in the field that its type names.
func (c Column) validate() error {
	lengths := []int{Float: len(c.Floats), Int: len(c.Ints), Bool: len(c.Bools), Text: len(c.Texts), List: c.Lists.Rows}
	switch {
	case c.Type < Float || c.Type > List || lengths[c.Type] != c.Len():
		return fmt.Errorf("column %q holds values that are not of its Type", c.Name)
	case c.Null != nil && len(c.Null) != c.Len():
		return fmt.Errorf("column %q has %d rows, and Null has %d", c.Name, c.Len(), len(c.Null))
	}
	return checkShape(c.Name, c.Lists)
}

// Codes returns a whole number for each row, the same on the rows that hold one value.
// Each null has a code of its own. Whole numbers without nulls are their own codes.
func (c Column) Codes() []int64 {
	if c.Type == Int && c.Null == nil {
		return c.Ints
	}
	codes, first := Sequence(c.Len()), map[string]int64{}
	for i := range codes {
		if code, seen := first[c.Text(i)]; seen && !c.IsNull(i) {
			codes[i] = code
		} else if !c.IsNull(i) {
			first[c.Text(i)] = codes[i]
		}
	}
	return codes
}

// IsNull reports whether row i has no value.
func (c Column) IsNull(i int) bool {
	return c.Null != nil && c.Null[i] || c.Type == Float && math.IsNaN(c.Floats[i])
}

// Text returns row i as text, in full precision. A null is empty.
func (c Column) Text(i int) string {
	switch {
	case c.IsNull(i):
		return ""
	case c.Type == Float:
		return strconv.FormatFloat(c.Floats[i], 'g', -1, 64)
	case c.Type == Int:
		return strconv.FormatInt(c.Ints[i], 10)
	case c.Type == Bool:
		return strconv.FormatBool(c.Bools[i])
	case c.Type == Text:
		return c.Texts[i]
	}
	return fmt.Sprint(c.Lists.Row(i))
}

// Numbers returns the column as float64, with NaN for null and 0 and 1 for booleans.
func (c Column) Numbers() ([]float64, error) {
	if c.Type == Float {
		return c.Floats, nil
	}
	values := make([]float64, c.Len())
	for i := range values {
		switch {
		case c.IsNull(i):
			values[i] = math.NaN()
		case c.Type == Int:
			values[i] = float64(c.Ints[i])
		case c.Type != Bool:
			return nil, fmt.Errorf("column %q holds %s, not numbers", c.Name, c.Type)
		case c.Bools[i]:
			values[i] = 1
		}
	}
	return values, nil
}

// Take returns the given rows, in the given order.
func (c Column) Take(rows []int) Column {
	c.Floats, c.Ints, c.Bools = take(c.Floats, rows), take(c.Ints, rows), take(c.Bools, rows)
	c.Texts, c.Null, c.Lists = take(c.Texts, rows), take(c.Null, rows), takeRows(c.Lists, rows)
	return c
}

// take leaves an absent slice absent.
func take[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	out := make([]T, len(rows))
	for i, row := range rows {
		out[i] = values[row]
	}
	return out
}

func takeRows(m Matrix, rows []int) Matrix {
	if m.Rows == 0 || len(rows) == 0 {
		return Matrix{}
	}
	return m.Take(rows, nil)
}
