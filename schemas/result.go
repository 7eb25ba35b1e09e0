package schemas

import (
	"reflect"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/parallel"
)

// Result is a flat table whose rows are structs of type R.
//
// A field tagged `krr:"name"` is a column. It is a float64 (NaN is null), an
// int, int64, bool or string, or a pointer to one of those last (nil is null).
// With `krr:"name,optional"` the column is left out when it is null throughout.
// The fields of an embedded struct count as the row's own.
type Result[R any] struct {
	Rows []R
	// Carried holds columns that follow the rows' own, such as the points' labels.
	Carried []Column
	History History
}

// Table lays the result out in columns.
func (r Result[R]) Table() Table {
	fields := slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[R]()), func(f reflect.StructField) bool { return f.Tag.Get("krr") == "" })
	columns := make([]Column, len(fields))
	parallel.Rows(len(fields), 8*len(r.Rows), func(k int) { columns[k] = columnOf(reflect.ValueOf(r.Rows), fields[k]) })
	columns = slices.DeleteFunc(columns, func(c Column) bool { return c.Name == "" })
	return Table{Columns: Beside(columns, r.Carried...), History: r.History}
}

// columnOf returns a field of every row, or the zero Column if it is optional and null throughout.
func columnOf(rows reflect.Value, field reflect.StructField) Column {
	name, optional := strings.CutSuffix(field.Tag.Get("krr"), ",optional")
	c := Column{Name: name, Type: columnType(field.Type), Null: make([]bool, rows.Len())}
	switch c.Type {
	case Float:
		c.Floats = fieldOf(rows, field.Index, c.Null, reflect.Value.Float)
	case Int:
		c.Ints = fieldOf(rows, field.Index, c.Null, reflect.Value.Int)
	case Bool:
		c.Bools = fieldOf(rows, field.Index, c.Null, reflect.Value.Bool)
	default:
		c.Texts = fieldOf(rows, field.Index, c.Null, reflect.Value.String)
	}
	if !slices.Contains(c.Null, true) {
		c.Null = nil
	}
	for i := range rows.Len() {
		if !c.IsNull(i) {
			return c
		}
	}
	if optional {
		return Column{}
	}
	return c
}

// fieldOf returns the field's values, and marks the nil pointers in null.
func fieldOf[T any](rows reflect.Value, index []int, null []bool, get func(reflect.Value) T) []T {
	values := make([]T, len(null))
	for i := range values {
		if v := reflect.Indirect(rows.Index(i).FieldByIndex(index)); v.IsValid() {
			values[i] = get(v)
		} else {
			null[i] = true
		}
	}
	return values
}

// Beside appends a user's columns to a table's own, and puts "kept_" before each name that is taken.
func Beside(own []Column, carried ...Column) []Column {
	for _, c := range carried {
		for (Table{Columns: own}).Has(c.Name) {
			c.Name = "kept_" + c.Name
		}
		own = append(own, c)
	}
	return own
}

func columnType(t reflect.Type) Type {
	switch t.Kind() {
	case reflect.Pointer:
		return columnType(t.Elem())
	case reflect.Float64:
		return Float
	case reflect.Int, reflect.Int64:
		return Int
	case reflect.Bool:
		return Bool
	case reflect.String:
		return Text
	}
	panic("schemas: no column holds a " + t.String())
}
