package source

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// element is the type of an array's entries, as numpy names them.
type element struct {
	kind      byte // b, i, u or f, or S and U for text
	size      int  // in bytes
	bigEndian bool
}

func (e element) isText() bool { return e.kind == 'S' || e.kind == 'U' }

func (e element) valid() bool {
	sizes := map[byte][]int{'b': {1}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'f': {2, 4, 8}}
	return slices.Contains(sizes[e.kind], e.size) || e.isText() && e.size > 0 && e.size <= maxCellBytes
}

// littleEndian reorders the bytes of entries in place.
func (e element) littleEndian(raw []byte) {
	size := e.size
	if e.kind == 'U' {
		size = 4
	}
	for i := 0; e.bigEndian && size > 1 && i < len(raw); i += size {
		slices.Reverse(raw[i : i+size])
	}
}

// whole returns the integer in one little-endian entry.
func (e element) whole(entry []byte) int64 {
	var word [8]byte
	copy(word[:], entry[:e.size])
	v, spare := int64(binary.LittleEndian.Uint64(word[:])), 64-8*e.size
	if e.kind == 'i' {
		return v << spare >> spare
	}
	return v
}

// numbers converts little-endian entries.
func (e element) numbers(dst []float64, raw []byte) {
	le := binary.LittleEndian
	switch e := (element{kind: e.kind, size: e.size}); e {
	case element{kind: 'u', size: 1}, element{kind: 'b', size: 1}:
		for i, b := range raw[:len(dst)] {
			dst[i] = float64(b)
		}
	case element{kind: 'f', size: 8}:
		for i := range dst {
			dst[i] = math.Float64frombits(le.Uint64(raw[8*i:]))
		}
	case element{kind: 'f', size: 4}:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(le.Uint32(raw[4*i:])))
		}
	case element{kind: 'f', size: 2}:
		for i := range dst {
			dst[i] = dense.Float16(le.Uint16(raw[2*i:]))
		}
	case element{kind: 'u', size: 8}:
		for i := range dst {
			dst[i] = float64(le.Uint64(raw[8*i:]))
		}
	default:
		for i := range dst {
			dst[i] = float64(e.whole(raw[e.size*i:]))
		}
	}
}

// column converts little-endian entries, one a row.
func (e element) column(name string, raw []byte) schemas.Column {
	c := schemas.Column{Name: name}
	for entry := range slices.Chunk(raw, e.size) {
		switch {
		case e.isText():
			c.Type, c.Texts = schemas.Text, append(c.Texts, e.text(entry))
		case e.kind == 'b':
			c.Type, c.Bools = schemas.Bool, append(c.Bools, entry[0] != 0)
		case e.kind == 'i' || e.kind == 'u' && e.whole(entry) >= 0:
			c.Type, c.Ints = schemas.Int, append(c.Ints, e.whole(entry))
		default:
			c = schemas.Floats(name, make([]float64, len(raw)/e.size))
			e.numbers(c.Floats, raw)
			return c
		}
	}
	return c
}

func (e element) text(entry []byte) string {
	if e.kind == 'S' {
		return strings.ToValidUTF8(string(bytes.TrimRight(entry, "\x00")), "\uFFFD")
	}
	var runes []rune
	for code := range slices.Chunk(entry, 4) {
		runes = append(runes, rune(binary.LittleEndian.Uint32(code)))
	}
	return strings.TrimRight(string(runes), "\x00")
}
