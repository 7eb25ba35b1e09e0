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
// The fields of an embedded struct, which is no pointer, count as the row's own.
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
	parallel.Rows(len(fields), 8*len(r.Rows), func(k int) { columns[k] = columnOf(r.Rows, fields[k]) })
	columns = slices.DeleteFunc(columns, func(c Column) bool { return c.Name == "" })
	return Table{Columns: Beside(columns, r.Carried...), History: r.History}
}

// columnOf returns a field of every row, or the zero Column if it is optional and null throughout.
func columnOf[R any](rows []R, field reflect.StructField) Column {
	name, optional := strings.CutSuffix(field.Tag.Get("krr"), ",optional")
	c, kind := Column{Name: name, Null: make([]bool, len(rows))}, field.Type.Kind()
	if kind == reflect.Pointer {
		kind = field.Type.Elem().Kind()
	}
	switch kind {
	case reflect.Float64:
		c.Type, c.Floats = Float, fieldOf(rows, field, c.Null, reflect.Value.Float)
	case reflect.Int, reflect.Int64:
		c.Type, c.Ints = Int, fieldOf(rows, field, c.Null, reflect.Value.Int)
	case reflect.Bool:
		c.Type, c.Bools = Bool, fieldOf(rows, field, c.Null, reflect.Value.Bool)
	case reflect.String:
		c.Type, c.Texts = Text, fieldOf(rows, field, c.Null, reflect.Value.String)
	default:
		panic("schemas: no column holds a " + field.Type.String())
	}
	if !slices.Contains(c.Null, true) {
		c.Null = nil
	}
	for i := range rows {
		if !c.IsNull(i) {
			return c
		}
	}
	if optional {
		return Column{}
	}
	return c
}

// fieldOf returns the values of a field, and marks its nil pointers in null.
func fieldOf[R, T any](rows []R, field reflect.StructField, null []bool, get func(reflect.Value) T) []T {
	values, all := make([]T, len(rows)), reflect.ValueOf(rows)
	for i := range rows {
		v := reflect.Indirect(all.Index(i).FieldByIndex(field.Index))
		if null[i] = !v.IsValid(); v.IsValid() {
			values[i] = get(v)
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
