package source

import (
	"errors"
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// builder collects a column of text or of lists, with no allocation for each cell.
type builder struct {
	lists  bool
	text   []byte
	values []float64
	ends   []int32 // where each row ends in text or values
	nulls  []int
	width  int // of the lists, once there is one
}

func (b *builder) endRow() { b.ends = append(b.ends, int32(len(b.text)+len(b.values))) }

func (b *builder) addNull() {
	b.nulls = append(b.nulls, len(b.ends))
	b.endRow()
}

func (b *builder) addText(cell []byte) {
	b.text = append(b.text, cell...)
	b.endRow()
}

func (b *builder) addList(cell []byte, parse func([]float64, []byte) ([]float64, error)) (err error) {
	before := len(b.values)
	if b.values, err = parse(b.values, cell); err != nil {
		return err
	}
	switch n := len(b.values) - before; {
	case n > maxListLength:
		return errLongList
	case before > 0 && n != b.width, n == 0:
		return fmt.Errorf("has %s where the rows before have %d; every list of a column needs the same number, one or more", phrase.Count(n, "number"), b.width)
	default:
		b.width = n
	}
	b.endRow()
	return nil
}

var errEmptyLists = errors.New("has long lists on a few rows and none on a great many, which would not fit in memory; name it in `Drop`")

// bloated reports whether the column is far larger than its text, because each missing list takes the room of a whole one.
func (b *builder) bloated() bool { return b.width*len(b.nulls) > 16*maxListLength }

// column returns the first rows.
func (b *builder) column(name string, rows int) (c schemas.Column) {
	start := int32(0)
	if b.lists {
		c = schemas.Lists(name, dense.New(rows, b.width))
		for i, end := range b.ends[:rows] {
			copy(c.Lists.Row(i), b.values[start:end])
			start = end
		}
	} else {
		c = schemas.Texts(name, make([]string, rows))
		for i, end := range b.ends[:rows] {
			c.Texts[i], start = view(b.text[start:end]), end
		}
	}
	for _, row := range slices.DeleteFunc(b.nulls, func(row int) bool { return row >= rows }) {
		if c.Null == nil {
			c.Null = make([]bool, rows)
		}
		c.Null[row] = true
	}
	return c
}
