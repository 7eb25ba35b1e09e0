package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sys/cpu"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// array reads a block of binary numbers as one column. Its first axis is the rows, and the others are flattened.
type array struct {
	name    string
	data    io.Reader
	element element
	shape   []int
	fortran bool // the first axis varies fastest
	// unreadable is why the array cannot be used, to follow its name.
	unreadable error

	rows, width int
	done        int
	raw         bytes.Buffer
	whole       []byte // all of a Fortran array, whose rows are scattered through it
	offsets     []int  // where each entry of its first row is
}

// measure checks the shape, and sets rows and width.
func (a *array) measure() error {
	if len(a.shape) == 0 {
		return errors.New("holds a single value, not a row for each point")
	}
	a.rows, a.width = a.shape[0], 1
	for _, n := range a.shape[1:] {
		if n > maxListLength || a.width*max(n, 0) > maxListLength {
			return errLongList
		}
		a.width *= max(n, 0)
	}
	switch {
	case a.rows <= 0 || a.width == 0:
		return fmt.Errorf("holds no numbers: its shape is %v", a.shape)
	case float64(a.rows)*float64(a.width)*float64(a.element.size) > 1<<60:
		return fmt.Errorf("claims the impossible shape %v", a.shape)
	case a.element.isText() && a.width > 1:
		return errors.New("holds several texts on a row; save it as CSV or Parquet")
	}
	a.fortran = a.fortran && a.width > 1
	return nil
}

func (a *array) field() ingest.Field {
	list := len(a.shape) > 1 && !a.element.isText()
	return ingest.Field{Name: a.name, List: list, Bytes: list && a.element.kind == 'u' && a.element.size == 1}
}

// fetch reads n bytes. Its buffer grows as they come, so a header that claims too much costs nothing.
func (a *array) fetch(n int) ([]byte, error) {
	a.raw.Reset()
	got, err := io.CopyN(&a.raw, a.data, int64(n))
	if errors.Is(err, io.EOF) {
		return nil, a.cutShort(int(got))
	}
	a.element.littleEndian(a.raw.Bytes()[:int(got)/a.element.size*a.element.size])
	return a.raw.Bytes(), err
}

// cutShort is the error when the data ends so many bytes after the rows that are done.
func (a *array) cutShort(got int) error {
	return fmt.Errorf("its header promises %s and it ends after %d, so it is cut short; copy or download it again",
		phrase.Count(a.rows, "row"), a.done+got/(a.width*a.element.size))
}

// next returns the bytes of the next n rows, row by row.
func (a *array) next(ctx context.Context, n int) (raw []byte, err error) {
	size := a.element.size
	if !a.fortran {
		return a.fetch(n * a.width * size)
	}
	if a.whole == nil {
		need := job.Need{Task: "reading an array in Fortran order", Bytes: 3 * float64(a.rows*a.width*size), Remedy: "save it in C order, which is read in parts"}
		if err := job.Admit(ctx, need); err != nil {
			return nil, err
		}
		if a.whole, err = a.fetch(a.rows * a.width * size); err != nil {
			return nil, err
		}
		a.offsets = fortranOffsets(a.shape)
	}
	raw = make([]byte, n*a.width*size)
	for j, offset := range a.offsets {
		for i := range n {
			copy(raw[(i*a.width+j)*size:][:size], a.whole[(offset+a.done+i)*size:])
		}
	}
	return raw, nil
}

// fortranOffsets returns where the entries of row 0 lie in a Fortran array, in C order.
func fortranOffsets(shape []int) []int {
	offsets, stride := []int{0}, shape[0]
	for _, n := range shape[1:] {
		var longer []int
		for _, offset := range offsets {
			for k := range n {
				longer = append(longer, offset+k*stride)
			}
		}
		offsets, stride = longer, stride*n
	}
	return offsets
}

// read returns the next n rows.
func (a *array) read(ctx context.Context, n int) (schemas.Column, error) {
	if a.field().List && !a.fortran && a.element == (element{'f', 8, cpu.IsBigEndian}) {
		return a.readDoubles(n)
	}
	raw, err := a.next(ctx, n)
	if err != nil {
		return schemas.Column{}, err
	}
	if a.done += n; !a.field().List {
		return a.element.column(a.name, raw), nil
	}
	c := schemas.Lists(a.name, dense.New(n, a.width))
	a.element.numbers(c.Lists.Data, raw)
	return c, nil
}

// readAll converts all the rows into dst.
func (a *array) readAll(ctx context.Context, dst []float64) error {
	for step := max(1, batchCells/a.width); a.done < a.rows; a.done += step {
		step = min(step, a.rows-a.done)
		raw, err := a.next(ctx, step)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		a.element.numbers(dst[a.done*a.width:][:step*a.width], raw)
	}
	if err := a.finish(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// readDoubles is read for rows that are stored as a matrix holds them.
func (a *array) readDoubles(n int) (schemas.Column, error) {
	m := dense.New(n, a.width)
	got, err := io.ReadFull(a.data, simd.Bytes(m.Data))
	if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // ReadFull's own; a wrapped one is the source's
		err = a.cutShort(got)
	}
	a.done += n
	return schemas.Lists(a.name, m), err
}

// finish returns io.EOF if the data ends where the header says. Reading so far also checks any checksum.
func (a *array) finish() error {
	_, err := io.ReadFull(a.data, make([]byte, 1))
	if err == nil {
		return fmt.Errorf("it goes on after the %s that its header promises; save one array to a file", phrase.Count(a.rows, "row"))
	}
	return err
}

// arrays are the columns of a source.
type arrays []*array

// openArray makes a source of one array.
func openArray(a *array) (ingest.Header, reader, error) {
	if err := a.measure(); err != nil {
		return ingest.Header{}, nil, fmt.Errorf("it %w", err)
	}
	return ingest.Header{Fields: []ingest.Field{a.field()}, Rows: int64(a.rows), Arrays: true}, arrays{a}.read, nil
}

func (all arrays) read(ctx context.Context, uses []ingest.Use) (batch ingest.Batch, err error) {
	fields, cells := used(uses), 0
	if len(fields) == 0 {
		fields = []int{0} // to count the rows by
	}
	first := all[fields[0]]
	for _, i := range fields {
		a := all[i]
		if a.unreadable != nil {
			return batch, fmt.Errorf("array %q %w", a.name, a.unreadable)
		}
		if a.rows != first.rows {
			return batch, fmt.Errorf("array %q has %s and %q has %d; choose arrays of one length with `Features` and `Label` or `Target`",
				first.name, phrase.Count(first.rows, "row"), a.name, a.rows)
		}
		cells += a.width * max(1, a.element.size/8)
	}
	n := min(first.rows-first.done, max(1, batchCells/cells))
	batch.Columns = make([]schemas.Column, len(all))
	for _, i := range fields {
		if n == 0 {
			err = all[i].finish()
		} else {
			batch.Columns[i], err = all[i].read(ctx, n)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			break
		}
	}
	return batch, err
}
