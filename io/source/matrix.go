package source

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// ReadMatrix reads a matrix, and reports whether it was stored in single
// precision. It takes an npy array, a table's list column, or a table of number columns.
func ReadMatrix(ctx context.Context, in *file.Input) (m schemas.Matrix, single bool, err error) {
	if ctx = job.OrBackground(ctx); startsWith(in, npyMagic) {
		return readNpyMatrix(ctx, in)
	}
	table, err := readTable(ctx, in, Options{matrix: true})
	if err != nil {
		return m, false, err
	}
	columns := slices.DeleteFunc(table.Columns, func(c schemas.Column) bool { return strings.HasPrefix(c.Name, "__index_level_") })
	lists := slices.DeleteFunc(slices.Clone(columns), func(c schemas.Column) bool { return c.Type != schemas.List })
	if k, ok := (schemas.Table{Columns: lists}).Column("k"); ok {
		lists = []schemas.Column{k}
	}
	switch {
	case len(lists) > 1:
		return m, false, fmt.Errorf(`it has %d list columns; call the matrix "k"`, len(lists))
	case len(lists) == 0:
		return sideBySide(ctx, columns)
	case slices.Contains(lists[0].Null, true):
		return m, false, fmt.Errorf("row %d of the matrix is null", slices.Index(lists[0].Null, true)+1)
	}
	return lists[0].Lists, lists[0].Single || fitsSingle(lists[0].Lists), nil
}

func sideBySide(ctx context.Context, columns []schemas.Column) (schemas.Matrix, bool, error) {
	rows := schemas.Table{Columns: columns}.Len()
	if err := admitMatrix(ctx, 2*rows, len(columns)); err != nil {
		return schemas.Matrix{}, false, err
	}
	m := dense.New(rows, len(columns))
	for j, c := range columns {
		values, err := c.Numbers()
		if err != nil {
			return m, false, err
		}
		for i, v := range values {
			m.Set(i, j, v)
		}
	}
	if m.Rows == m.Cols+1 && numbersColumns(m.Row(0)) {
		m.Rows, m.Data = m.Cols, m.Data[m.Stride:]
	}
	return m, fitsSingle(m), nil
}

// numbersColumns reports whether a row counts from 0 or 1, as the header of an array from pandas does.
func numbersColumns(row []float64) bool {
	for j, v := range row {
		if v != row[0]+float64(j) {
			return false
		}
	}
	return len(row) > 0 && (row[0] == 0 || row[0] == 1)
}

// fitsSingle reports whether a matrix looks rounded to float32: it holds every entry, and needs its last digits for some.
func fitsSingle(m schemas.Matrix) bool {
	var bits uint64
	for i := range m.Rows {
		for _, v := range m.Row(i) {
			if bits |= math.Float64bits(v); float64(float32(v)) != v {
				return false
			}
		}
	}
	return bits&(0xf<<29) != 0
}

func admitMatrix(ctx context.Context, rows, cols int) error {
	return job.Admit(ctx, job.Need{Task: "reading the matrix", Bytes: job.Doubles(rows, cols), Remedy: "use fewer points"})
}

// readNpyMatrix reads straight into the matrix, once the file is known to hold all that its header claims.
func readNpyMatrix(ctx context.Context, in *file.Input) (m schemas.Matrix, single bool, err error) {
	data, err := in.Random()
	if err != nil {
		return m, false, err
	}
	a, err := newNpy("values", data)
	if err != nil {
		return m, false, fmt.Errorf("it %w", err)
	}
	size := a.element.size
	switch {
	case len(a.shape) != 2 || a.element.isText():
		return m, false, fmt.Errorf("it holds an array of shape %v, not a matrix of numbers", a.shape)
	case int64(a.rows*a.width*size) > data.Size():
		return m, false, fmt.Errorf("its header promises %d × %d numbers and it has only %d bytes, so it is cut short", a.rows, a.width, data.Size())
	}
	if err := admitMatrix(ctx, a.rows, a.width); err != nil {
		return m, false, err
	}
	m = dense.New(a.rows, a.width)
	if err := a.readAll(ctx, m.Data); err != nil {
		return m, false, err
	}
	return m, a.element.kind == 'f' && size < 8 || fitsSingle(m), nil
}
