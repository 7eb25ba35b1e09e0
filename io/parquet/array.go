package parquet

import (
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/krr-toolkit/krr/schemas"
)

// arrowField says what an Arrow type is read as: the same as its Parquet form.
func arrowField(t arrow.DataType) Field {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return arrowField(t.ValueType)
	case arrow.ExtensionType:
		return arrowField(t.StorageType())
	case *arrow.MapType, *arrow.StructType:
		return Field{Unreadable: "structs or maps"}
	case arrow.ListLikeType:
		return listOf(arrowField(t.Elem()))
	}
	switch id := t.ID(); id {
	case arrow.FLOAT16, arrow.FLOAT32:
		return Field{Type: schemas.Float, single: true}
	case arrow.FLOAT64, arrow.UINT64, arrow.NULL, arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128, arrow.DECIMAL256:
		return Field{Type: schemas.Float}
	case arrow.INT8, arrow.INT16, arrow.INT32, arrow.INT64, arrow.UINT8, arrow.UINT16, arrow.UINT32, arrow.DURATION:
		return Field{Type: schemas.Int, Bytes: id == arrow.UINT8}
	case arrow.BOOL:
		return Field{Type: schemas.Bool}
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
		return Field{Type: schemas.Text}
	case arrow.DATE32, arrow.DATE64, arrow.TIMESTAMP, arrow.TIME32, arrow.TIME64:
		return Field{Type: schemas.Text, Date: true}
	}
	return Field{Unreadable: t.Name() + " values"}
}

func arrayCursor(a arrow.Array, as schemas.Type) *cursor {
	switch as {
	case schemas.Float:
		return arrayReader(unwrapped(a, floatAt), math.NaN(), func(dst schemas.Column) []float64 { return dst.Floats })
	case schemas.Int:
		return arrayReader(unwrapped(a, intAt), 0, func(dst schemas.Column) []int64 { return dst.Ints })
	case schemas.Bool:
		return arrayReader(unwrapped(a, boolAt), false, func(dst schemas.Column) []bool { return dst.Bools })
	case schemas.Text:
		return arrayReader(unwrapped(a, textAt), "", func(dst schemas.Column) []string { return dst.Texts })
	}
	done, row, appendRow := 0, []float64{}, flattener(a)
	return &cursor{list: func() ([]float64, error) {
		if done++; a.IsNull(done - 1) {
			return nil, nil
		}
		row = appendRow(row[:0], done-1, done)
		return row, nil
	}}
}

func arrayReader[T any](at func(int) (T, bool), null T, valuesOf func(schemas.Column) []T) *cursor {
	done := 0
	return &cursor{flat: func(dst schemas.Column) error {
		values := valuesOf(dst)
		for i := range values {
			v, present := at(done + i)
			if !present {
				v = null
			}
			if values[i] = v; dst.Null != nil {
				dst.Null[i] = !present
			}
		}
		done += len(values)
		return nil
	}}
}

// unwrapped looks through dictionaries and extensions to each row's value, and whether it has one.
func unwrapped[T any](a arrow.Array, plain func(arrow.Array) func(int) T) func(int) (T, bool) {
	var at func(int) (T, bool)
	switch a := a.(type) {
	case array.ExtensionArray:
		return unwrapped(a.Storage(), plain)
	case *array.Dictionary:
		entry := unwrapped(a.Dictionary(), plain)
		at = func(i int) (T, bool) { return entry(a.GetValueIndex(i)) }
	default:
		value := plain(a)
		at = func(i int) (T, bool) { return value(i), true }
	}
	if a.NullN() == 0 {
		return at
	}
	return func(i int) (null T, present bool) {
		if a.IsNull(i) {
			return null, false
		}
		return at(i)
	}
}

// flattener returns a function that appends the numbers in the rows from first up to end.
func flattener(a arrow.Array) func(dst []float64, first, end int) []float64 {
	if extension, ok := a.(array.ExtensionArray); ok {
		return flattener(extension.Storage())
	}
	if lists, ok := a.(array.ListLike); ok {
		inner := flattener(lists.ListValues())
		return func(dst []float64, first, end int) []float64 {
			for i := first; i < end; i++ {
				if from, to := lists.ValueOffsets(i); lists.IsValid(i) {
					dst = inner(dst, int(from), int(to))
				} else {
					dst = append(dst, math.NaN())
				}
			}
			return dst
		}
	}
	at := unwrapped(a, floatAt)
	return func(dst []float64, first, end int) []float64 {
		for i := first; i < end; i++ {
			v, present := at(i)
			if !present {
				v = math.NaN()
			}
			dst = append(dst, v)
		}
		return dst
	}
}

func floatAt(a arrow.Array) func(int) float64 {
	switch a := a.(type) {
	case *array.Float64:
		return a.Value
	case *array.Float32:
		return func(i int) float64 { return float64(a.Value(i)) }
	case *array.Float16:
		return func(i int) float64 { return float64(a.Value(i).Float32()) }
	case *array.Uint64:
		return func(i int) float64 { return float64(a.Value(i)) }
	case *array.Boolean:
		return func(i int) float64 { return oneIf(a.Value(i)) }
	case *array.Null:
		return func(int) float64 { return math.NaN() }
	case *array.Decimal32:
		return func(i int) float64 { return smallDecimal(int64(a.Value(i)), scaleOf(a)) }
	case *array.Decimal64:
		return func(i int) float64 { return smallDecimal(int64(a.Value(i)), scaleOf(a)) }
	case *array.Decimal128:
		return func(i int) float64 { return decimal(a.Value(i).BigInt(), scaleOf(a)) }
	case *array.Decimal256:
		return func(i int) float64 { return decimal(a.Value(i).BigInt(), scaleOf(a)) }
	}
	whole := intAt(a)
	return func(i int) float64 { return float64(whole(i)) }
}

func scaleOf(a arrow.Array) int { return int(a.DataType().(arrow.DecimalType).GetScale()) }

func intAt(a arrow.Array) func(int) int64 {
	switch a := a.(type) {
	case *array.Int8:
		return widened(a.Values())
	case *array.Int16:
		return widened(a.Values())
	case *array.Int32:
		return widened(a.Values())
	case *array.Uint8:
		return widened(a.Values())
	case *array.Uint16:
		return widened(a.Values())
	case *array.Uint32:
		return widened(a.Values())
	case *array.Duration:
		return widened(a.Values())
	}
	return a.(*array.Int64).Value
}

func widened[T arrow.IntType | arrow.UintType](values []T) func(int) int64 {
	return func(i int) int64 { return int64(values[i]) }
}

func boolAt(a arrow.Array) func(int) bool { return a.(*array.Boolean).Value }

func textAt(a arrow.Array) func(int) string {
	var unit arrow.TimeUnit
	if temporal, ok := a.DataType().(arrow.TemporalWithUnit); ok {
		unit = temporal.TimeUnit()
	}
	switch a := a.(type) {
	case *array.Date32:
		return func(i int) string { return dateText(a.Value(i).ToTime()) }
	case *array.Date64:
		return func(i int) string { return dateText(a.Value(i).ToTime()) }
	case *array.Time32:
		return func(i int) string { return clockText(a.Value(i).ToTime(unit)) }
	case *array.Time64:
		return func(i int) string { return clockText(a.Value(i).ToTime(unit)) }
	case *array.Timestamp:
		return func(i int) string { return instantText(a.Value(i).ToTime(unit)) }
	}
	// A string that is kept must not keep its whole record batch.
	texts := a.(array.StringLike)
	return func(i int) string { return strings.Clone(texts.Value(i)) }
}
