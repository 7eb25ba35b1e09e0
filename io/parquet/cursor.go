package parquet

import (
	"fmt"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// A cursor reads one field of one group, in order.
type cursor struct {
	// flat decodes the next rows of a flat field into all of dst.
	flat func(dst schemas.Column) error
	// list returns the next row of a list field, nil for a null, good until the next call.
	list func() ([]float64, error)
	// direct, if set, reads the next rows straight into the first of dst, as many as suit it, and counts them.
	direct func(dst dense.Matrix) (int, error)
	// finish, if set, checks that nothing is left over and frees the buffers.
	finish func() error

	// What width has read ahead: some null rows, then one that is not.
	nulls int
	ahead []float64
}

// unknownWidth is the width of lists that have all been null so far.
const unknownWidth = -1

// width returns the length of the first list that is not null among a fresh cursor's rows.
func (c *cursor) width(rows int) (width int, err error) {
	defer rescue(&err)
	for ; c.nulls < rows; c.nulls++ {
		if c.ahead, err = c.list(); c.ahead != nil || err != nil {
			return len(c.ahead), err
		}
	}
	return unknownWidth, nil
}

func (c *cursor) nextList() (row []float64, err error) {
	switch {
	case c.nulls > 0:
		c.nulls--
		return nil, nil
	case c.ahead != nil:
		row, c.ahead = c.ahead, nil
		return row, nil
	}
	return c.list()
}

// fill decodes the next rows into dst. First counts the file's rows before them, and last says that they end the group.
func (c *cursor) fill(dst schemas.Column, first int, last bool) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("column %q: %w", dst.Name, err)
		}
	}()
	defer rescue(&err)
	if dst.Type == schemas.List {
		err = c.fillLists(dst, first)
	} else {
		err = c.flat(dst)
	}
	if err == nil && last && c.finish != nil {
		err = c.finish()
	}
	return err
}

func (c *cursor) fillLists(dst schemas.Column, first int) error {
	m := dst.Lists
	for i := 0; i < m.Rows; i++ {
		if c.direct != nil && c.ahead == nil {
			rows, err := c.direct(m.View(i, 0, m.Rows-i, m.Cols))
			if i += rows; err != nil || i == m.Rows {
				return err
			}
		}
		row, err := c.nextList()
		if err != nil {
			return err
		}
		if row != nil && len(row) != dst.Lists.Cols {
			return fmt.Errorf("row %d has a list of %d, and the first list has %d; make them all one length",
				first+i+1, len(row), dst.Lists.Cols)
		}
		dst.Null[i] = row == nil
		copy(dst.Lists.Row(i), row)
	}
	return nil
}
