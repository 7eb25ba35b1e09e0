package parquet

import (
	"encoding/binary"
	"errors"
)

// The Arrow library allocates whatever count of fields a schema claims, which no
// recover can catch. These functions walk the schema's FlatBuffer first. An
// offset past its end panics, for rescue to report.

// The slots of the tables, from Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, messageHeader  = 1, 2
	schemaFields, schemaMetadata = 1, 2
	fieldChildren, fieldMetadata = 5, 6
)

type flatBuffer []byte

func (b flatBuffer) word(at uint32) uint32 { return binary.LittleEndian.Uint32(b[at:]) }

// follow returns where a table's slot points, or 0 when it is empty.
func (b flatBuffer) follow(table, slot uint32) uint32 {
	slots := table - b.word(table)
	if 4+2*slot >= uint32(binary.LittleEndian.Uint16(b[slots:])) {
		return 0
	}
	offset := uint32(binary.LittleEndian.Uint16(b[slots+4+2*slot:]))
	if offset == 0 {
		return 0
	}
	return table + offset + b.word(table+offset)
}

// checkSchema refuses a schema, in the given slot of the root, that counts more entries than its bytes could hold.
func (b flatBuffer) checkSchema(slot uint32) error {
	room := int64(len(b) / 4)
	var fits func(table, children, metadata uint32) bool
	fits = func(table, children, metadata uint32) bool {
		if pairs := b.follow(table, metadata); pairs != 0 && int64(b.word(pairs)) > int64(len(b)/4) {
			return false
		}
		list := b.follow(table, children)
		if list == 0 {
			return true
		}
		room -= int64(b.word(list))
		for i := range b.word(list) {
			if at := list + 4 + 4*i; room < 0 || !fits(at+b.word(at), fieldChildren, fieldMetadata) {
				return false
			}
		}
		return true
	}
	if !fits(b.follow(b.word(0), slot), schemaFields, schemaMetadata) {
		return damaged(errors.New("its schema claims more than it holds"))
	}
	return nil
}
