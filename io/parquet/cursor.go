package parquet

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/krr-toolkit/krr/schemas"
)

// A group is a run of rows stored together: a row group or a record batch.
type group struct {
	rows int
	// arrays starts on a field, by its index.
	arrays func(field int) (*arrayCursor, error)
	// matrix, if set, starts on a field that can go straight into a matrix of that width. It is nil for any other.
	matrix func(field, width int) (cursor, error)
	// release, if set, frees the group once it has been read.
	release func()
}

// A cursor reads one field of one group, in order.
type cursor interface {
	// fill decodes the next rows into all of dst. First counts the file's rows before them.
	fill(dst schemas.Column, first int) error
	close()
}

var errRowCount = damaged(errors.New("it does not hold as many rows as its footer says"))

// An arrayCursor reads a field of any type through Arrow arrays.
type arrayCursor struct {
	next    func(rows int) (arrow.Array, error)
	release func()
	memory  *allocator
}

func (c *arrayCursor) close() { c.release() }

// fill starts with one row of text, since any cell may be long, and goes on in arrays that fit in cache.
func (c *arrayCursor) fill(dst schemas.Column, first int) error {
	const mostCells, mostBytes = 1 << 15, 1 << 20
	step := max(1, mostCells/max(1, dst.Lists.Cols))
	if dst.Type == schemas.Text {
		step = 1
	}
	for done := 0; done < dst.Len(); {
		rows := min(step, dst.Len()-done)
		a, err := c.take(rows)
		if err != nil {
			return err
		}
		part := dst.Slice(done, done+rows)
		err = decode(part, a, first+done, c.memory)
		if a.Release(); err != nil {
			return err
		}
		if dst.Type == schemas.Text && step < mostCells && textBytes(part.Texts) < mostBytes {
			step *= 2
		}
		done += rows
	}
	return nil
}

func (c *arrayCursor) take(rows int) (arrow.Array, error) {
	a, err := c.next(rows)
	if err != nil {
		return nil, undecodable(err)
	} else if a.Len() != rows {
		return nil, errRowCount
	}
	return a, nil
}

// unknownWidth is the width of lists that have all been null so far.
const unknownWidth = -1

// width returns the length of the first list in a field that is not null.
func (g group) width(field int) (width int, err error) {
	defer rescue(&err)
	c, err := g.arrays(field)
	if err != nil {
		return 0, err
	}
	defer c.close()
	width = unknownWidth
	for done := 0; done < g.rows && width == unknownWidth; {
		a, err := c.take(min(1+done/2, 64, g.rows-done))
		if err != nil {
			return 0, err
		}
		for i := a.Len() - 1; i >= 0; i-- {
			if a.IsValid(i) {
				width = len(flattener(a)(nil, i, i+1))
			}
		}
		done += a.Len()
		a.Release()
	}
	return width, nil
}

func raggedError(row, width int) error {
	return fmt.Errorf("row %d has a list of another length than the first, which has %d; make them all one length", row+1, width)
}
