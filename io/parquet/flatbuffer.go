package parquet

import (
	"encoding/binary"
	"errors"
)

// The Arrow library allocates whatever count of fields or buffers its metadata
// claims, which no recover can catch. These functions walk the FlatBuffer first.
// An offset past its end panics, for rescue to report.

// The slots of the tables and the kinds of message, from Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches = 1, 2, 3
	messageKind, messageHeader, messageMetadata     = 1, 2, 4
	schemaFields, schemaMetadata                    = 1, 2
	fieldChildren, fieldMetadata                    = 5, 6
	dictionaryData, batchBufferCounts               = 1, 4
	kindSchema, kindDictionary                      = 1, 2
)

var errOverclaims = errors.New("it claims more than it holds")

type flatBuffer []byte

func (b flatBuffer) word(at uint32) uint32 { return binary.LittleEndian.Uint32(b[at:]) }
func (b flatBuffer) long(at uint32) uint64 { return binary.LittleEndian.Uint64(b[at:]) }

// place returns where a table keeps a slot, or 0 when it is empty.
func (b flatBuffer) place(table, slot uint32) uint32 {
	slots := table - b.word(table)
	if 4+2*slot >= uint32(binary.LittleEndian.Uint16(b[slots:])) {
		return 0
	}
	if offset := binary.LittleEndian.Uint16(b[slots+4+2*slot:]); offset > 0 {
		return table + uint32(offset)
	}
	return 0
}

// follow returns where a table's slot points.
func (b flatBuffer) follow(table, slot uint32) uint32 {
	at := b.place(table, slot)
	return at + b.word(at)
}

// vector returns where the entries of a table's slot start, and how many it claims.
func (b flatBuffer) vector(table, slot uint32) (start, length uint32) {
	if b.place(table, slot) == 0 {
		return 0, 0
	}
	at := b.follow(table, slot)
	return at + 4, b.word(at)
}

// fits reports whether the buffer could hold as many entries as a slot claims.
func (b flatBuffer) fits(table, slot uint32) bool {
	_, length := b.vector(table, slot)
	return int64(length) <= int64(len(b)/4)
}

func (b flatBuffer) schemaFits(schema uint32) bool {
	room := int64(len(b) / 4)
	var fits func(table, children, metadata uint32) bool
	fits = func(table, children, metadata uint32) bool {
		start, length := b.vector(table, children)
		room -= int64(length)
		for i := range length {
			if at := start + 4*i; room < 0 || !fits(at+b.word(at), fieldChildren, fieldMetadata) {
				return false
			}
		}
		return b.fits(table, metadata)
	}
	return fits(schema, schemaFields, schemaMetadata)
}

func (b flatBuffer) messageFits() bool {
	message := b.word(0)
	header := b.follow(message, messageHeader)
	switch b[b.place(message, messageKind)] {
	case kindSchema:
		return b.schemaFits(header)
	case kindDictionary:
		header = b.follow(header, dictionaryData)
	}
	start, length := b.vector(header, batchBufferCounts)
	for i := range length {
		if b.long(start+8*i) > uint64(len(b)) {
			return false
		}
	}
	return b.fits(message, messageMetadata)
}
