package schemas

import (
	"reflect"
	"slices"
	"strings"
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
	var columns []Column
	rows := reflect.ValueOf(r.Rows)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[R]()) {
		name, optional := strings.CutSuffix(field.Tag.Get("krr"), ",optional")
		if name == "" {
			continue
		}
		c := Column{Name: name, Type: columnType(field.Type)}
		wanted := !optional
		for i := range r.Rows {
			c.add(rows.Index(i).FieldByIndex(field.Index))
			wanted = wanted || !c.IsNull(i)
		}
		if !slices.Contains(c.Null, true) {
			c.Null = nil
		}
		if wanted {
			columns = append(columns, c)
		}
	}
	return Table{Columns: Beside(columns, r.Carried...), History: r.History}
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

func (c *Column) add(v reflect.Value) {
	null := v.Kind() == reflect.Pointer && v.IsNil()
	if null {
		v = reflect.Zero(v.Type().Elem())
	}
	c.Null = append(c.Null, null)
	switch v = reflect.Indirect(v); c.Type {
	case Float:
		c.Floats = append(c.Floats, v.Float())
	case Int:
		c.Ints = append(c.Ints, v.Int())
	case Bool:
		c.Bools = append(c.Bools, v.Bool())
	default:
		c.Texts = append(c.Texts, v.String())
	}
}
