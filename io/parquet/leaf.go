package parquet

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/float16"
	pq "github.com/apache/arrow-go/v18/parquet"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/krr-toolkit/krr/schemas"
)

// A leaf is a stored Parquet column, and how its values become a field's. Each
// type has the source that it is read as, and floats if it can be in a list.
type leaf struct {
	Field
	index  int
	floats func(pqfile.ColumnChunkReader) source[float64]
	ints   func(pqfile.ColumnChunkReader) source[int64]
	texts  func(pqfile.ColumnChunkReader) source[string]
	// nullBelow is the definition level under which a list is null, not empty.
	nullBelow int16
	// entryFrom is the definition level from which a list has an entry, null or not.
	entryFrom int16
}

func leafOf(column *schema.Column, root schema.Node) leaf {
	l := valuesOf(column)
	level := int16(0)
	for node := root; ; {
		if node.RepetitionType() != pq.Repetitions.Required {
			level++
		}
		if node.RepetitionType() == pq.Repetitions.Repeated {
			if l.entryFrom == 0 {
				l.nullBelow = level - 1
			}
			l.entryFrom = level
		}
		parent, ok := node.(*schema.GroupNode)
		if !ok {
			break
		}
		isList := parent.LogicalType().Equals(schema.ListLogicalType{}) || parent.RepetitionType() == pq.Repetitions.Repeated
		if !isList || parent.NumFields() != 1 {
			return leaf{Field: Field{Unreadable: "structs or maps"}}
		}
		node = parent.Field(0)
	}
	if l.entryFrom > 0 {
		l.Field = listOf(l.Field)
	}
	return l
}

func valuesOf(column *schema.Column) leaf {
	physical := column.PhysicalType()
	switch logical := column.LogicalType().(type) {
	case schema.StringLogicalType, schema.EnumLogicalType, schema.JSONLogicalType:
		return textLeaf(false, func(v pq.ByteArray) string { return string(v) })
	case schema.UUIDLogicalType:
		return textLeaf(false, uuidText)
	case schema.NullLogicalType:
		return floatLeaf(false, func(int32) float64 { return math.NaN() })
	case schema.Float16LogicalType:
		return floatLeaf(true, func(v pq.FixedLenByteArray) float64 { return float64(float16.FromLEBytes(v).Float32()) })
	case schema.DecimalLogicalType:
		return decimalLeaf(physical, int(logical.Scale()))
	case schema.DateLogicalType:
		return textLeaf(true, func(days int32) string { return dateText(time.Unix(int64(days)*86400, 0)) })
	case schema.TimestampLogicalType:
		return textLeaf(true, func(v int64) string { return instantText(instant(v, logical.TimeUnit())) })
	case schema.TimeLogicalType:
		if physical == pq.Types.Int32 {
			return textLeaf(true, func(v int32) string { return clockText(time.UnixMilli(int64(v))) })
		}
		return textLeaf(true, func(v int64) string { return clockText(instant(v, logical.TimeUnit())) })
	case schema.IntLogicalType:
		if !logical.IsSigned() && physical == pq.Types.Int64 {
			return floatLeaf(false, func(v int64) float64 { return float64(uint64(v)) })
		} else if !logical.IsSigned() {
			l := intLeaf(func(v int32) int64 { return int64(uint32(v)) })
			l.Bytes = logical.BitWidth() == 8
			return l
		}
	case schema.IntervalLogicalType:
		return leaf{Field: Field{Unreadable: "intervals"}}
	}
	return plainLeaf(physical)
}

func plainLeaf(physical pq.Type) leaf {
	switch physical {
	case pq.Types.Double:
		return leaf{Field: Field{Type: schemas.Float}, floats: stored[float64]}
	case pq.Types.Float:
		return floatLeaf(true, func(v float32) float64 { return float64(v) })
	case pq.Types.Int32:
		return intLeaf(func(v int32) int64 { return int64(v) })
	case pq.Types.Int64:
		return leaf{Field: Field{Type: schemas.Int}, ints: stored[int64], floats: converted(func(v int64) float64 { return float64(v) })}
	case pq.Types.Boolean:
		return leaf{Field: Field{Type: schemas.Bool}, floats: converted(oneIf)}
	case pq.Types.Int96:
		return textLeaf(true, func(v pq.Int96) string { return instantText(v.ToTime()) })
	}
	return leaf{Field: Field{Unreadable: "raw bytes"}}
}

func floatLeaf[P any](single bool, convert func(P) float64) leaf {
	return leaf{Field: Field{Type: schemas.Float, single: single}, floats: converted(convert)}
}

func intLeaf(convert func(int32) int64) leaf {
	return leaf{Field: Field{Type: schemas.Int}, ints: converted(convert),
		floats: converted(func(v int32) float64 { return float64(convert(v)) })}
}

func textLeaf[P any](date bool, convert func(P) string) leaf {
	return leaf{Field: Field{Type: schemas.Text, Date: date}, texts: converted(convert)}
}

func decimalLeaf(physical pq.Type, scale int) leaf {
	switch physical {
	case pq.Types.Int32:
		return floatLeaf(false, func(v int32) float64 { return smallDecimal(int64(v), scale) })
	case pq.Types.Int64:
		return floatLeaf(false, func(v int64) float64 { return smallDecimal(v, scale) })
	case pq.Types.ByteArray:
		return floatLeaf(false, func(v pq.ByteArray) float64 { return decimal(twosComplement(v), scale) })
	}
	return floatLeaf(false, func(v pq.FixedLenByteArray) float64 { return decimal(twosComplement(v), scale) })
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

func twosComplement(bigEndian []byte) *big.Int {
	v := new(big.Int).SetBytes(bigEndian)
	if len(bigEndian) > 0 && bigEndian[0] >= 0x80 {
		v.Sub(v, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(bigEndian))))
	}
	return v
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func uuidText(v pq.FixedLenByteArray) string {
	h := hex.EncodeToString(v)
	return strings.Join([]string{h[:8], h[8:12], h[12:16], h[16:20], h[20:]}, "-")
}

func instant(v int64, unit schema.TimeUnitType) time.Time {
	switch unit {
	case schema.TimeUnitMillis:
		return time.UnixMilli(v)
	case schema.TimeUnitMicros:
		return time.UnixMicro(v)
	}
	return time.Unix(0, v)
}

func dateText(t time.Time) string    { return t.UTC().Format(time.DateOnly) }
func clockText(t time.Time) string   { return t.UTC().Format("15:04:05.999999999") }
func instantText(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.999999999") }
