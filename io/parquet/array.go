package parquet

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// fieldOf says what a stored column is read as.
func fieldOf(stored arrow.Field) Field {
	f := typeOf(stored.Type)
	f.Name = stored.Name
	return f
}

func typeOf(t arrow.DataType) Field {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return typeOf(t.ValueType)
	case *extensions.UUIDType:
		return Field{Type: schemas.Text}
	case arrow.ExtensionType:
		return typeOf(t.StorageType())
	case *arrow.MapType, *arrow.StructType:
		return Field{Unreadable: "structs or maps"}
	case arrow.ListLikeType:
		element := typeOf(t.Elem())
		if element.Unreadable != "" || element.Type == schemas.Text {
			return Field{Unreadable: "lists of " + cmp.Or(element.Unreadable, "text")}
		}
		return Field{Type: schemas.List, Bytes: element.Bytes, single: element.single}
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
	case arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY:
		return Field{Unreadable: "raw bytes"}
	}
	return Field{Unreadable: t.Name() + " values"}
}

// decode fills dst from an array of as many rows. First counts the file's rows before them.
func decode(dst schemas.Column, a arrow.Array, first int, memory *allocator) error {
	switch dst.Type {
	case schemas.Float:
		decodeFlat(dst.Floats, nil, a, floatAt, math.NaN())
	case schemas.Int:
		decodeFlat(dst.Ints, dst.Null, a, intAt, 0)
	case schemas.Bool:
		decodeFlat(dst.Bools, dst.Null, a, boolAt, false)
	case schemas.Text:
		// The strings lie in the array, which is about to be freed.
		// With its garbage, and what is made of them, they take thrice their length.
		decodeFlat(dst.Texts, dst.Null, a, textAt, "")
		if err := memory.reserve(3 * textBytes(dst.Texts)); err != nil {
			return err
		}
		for i, text := range dst.Texts {
			dst.Texts[i] = strings.Clone(text)
		}
	case schemas.List:
		appendRow := flattener(a)
		for i := range dst.Null {
			if dst.Null[i] = a.IsNull(i); dst.Null[i] {
				continue
			}
			if len(appendRow(dst.Lists.Row(i)[:0], i, i+1)) != dst.Lists.Cols {
				return raggedError(first+i, dst.Lists.Cols)
			}
		}
	}
	return nil
}

func textBytes(texts []string) (bytes float64) {
	for _, text := range texts {
		bytes += float64(8 + len(text))
	}
	return bytes
}

func decodeFlat[T any](values []T, nulls []bool, a arrow.Array, plain func(arrow.Array) func(int) T, null T) {
	if same, ok := a.(interface{ Values() []T }); ok && a.NullN() == 0 {
		copy(values, same.Values())
		return
	}
	at := unwrapped(a, plain)
	for i := range values {
		v, present := at(i)
		if !present {
			v = null
		}
		if values[i] = v; nulls != nil {
			nulls[i] = !present
		}
	}
}

// unwrapped looks through dictionaries and extensions to each row's value, and whether it has one.
func unwrapped[T any](a arrow.Array, plain func(arrow.Array) func(int) T) func(int) (T, bool) {
	var at func(int) (T, bool)
	switch a := a.(type) {
	case *extensions.UUIDArray:
		value := plain(a)
		at = func(i int) (T, bool) { return value(i), true }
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
		return func(i int) float64 { return dense.Float16(a.Value(i).Uint16()) }
	case *array.Uint64:
		return func(i int) float64 { return float64(a.Value(i)) }
	case *array.Boolean:
		return func(i int) float64 {
			if a.Value(i) {
				return 1
			}
			return 0
		}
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
	const clock = "15:04:05.999999999"
	var unit arrow.TimeUnit
	if temporal, ok := a.DataType().(arrow.TemporalWithUnit); ok {
		unit = temporal.TimeUnit()
	}
	switch a := a.(type) {
	case *array.Date32:
		return func(i int) string { return a.Value(i).ToTime().UTC().Format(time.DateOnly) }
	case *array.Date64:
		return func(i int) string { return a.Value(i).ToTime().UTC().Format(time.DateOnly) }
	case *array.Time32:
		return func(i int) string { return a.Value(i).ToTime(unit).UTC().Format(clock) }
	case *array.Time64:
		return func(i int) string { return a.Value(i).ToTime(unit).UTC().Format(clock) }
	case *array.Timestamp:
		return func(i int) string { return a.Value(i).ToTime(unit).UTC().Format(time.DateOnly + " " + clock) }
	case *extensions.UUIDArray:
		return a.ValueStr
	}
	return a.(array.StringLike).Value
}

// smallDecimal returns the float nearest to digits × 10^−scale, as parsing its text would.
// One division gives that when both sides are exact.
func smallDecimal(digits int64, scale int) float64 {
	if -1<<53 <= digits && digits <= 1<<53 && 0 <= scale && scale <= 22 {
		return float64(digits) / math.Pow10(scale)
	}
	return parseDecimal(strconv.FormatInt(digits, 10), scale)
}

func decimal(digits *big.Int, scale int) float64 {
	if digits.IsInt64() {
		return smallDecimal(digits.Int64(), scale)
	}
	return parseDecimal(digits.String(), scale)
}

func parseDecimal(digits string, scale int) float64 {
	v, _ := strconv.ParseFloat(digits+"e"+strconv.Itoa(-scale), 64) // out of range is infinite
	return v
}
