package source

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
)

var errSparse = errors.New("its arrays do not make a sparse matrix; save it again with scipy.sparse.save_npz")

// sparseMatrix is a matrix as scipy.sparse.save_npz stores it. Entries at the same place add up.
type sparseMatrix struct {
	rows, cols       int
	row, col, values []float64 // of each entry
	// Row i has the entries order[start[i]:start[i+1]].
	order, start []int
	done         int
}

// openSparse reads a matrix in the csr, csc or coo format, and hands it on as dense rows.
func openSparse(ctx context.Context, members []*zip.File) (ingest.Header, reader, error) {
	format, parts, err := readSparseParts(ctx, members)
	if err != nil {
		return ingest.Header{}, nil, err
	}
	m, shape := &sparseMatrix{values: parts["data"]}, parts["shape"]
	switch n := len(m.values); {
	case len(shape) != 2:
		return ingest.Header{}, nil, errors.New("it is a sparse array that is not a matrix; reshape it to a row for each point")
	case shape[1] > maxListLength:
		return ingest.Header{}, nil, fmt.Errorf("it %w", errLongList)
	case !(shape[0] >= 1 && shape[1] >= 1):
		return ingest.Header{}, nil, fmt.Errorf("it holds no numbers: its shape is %v", shape)
	case format == "csr":
		m.row, m.col = expand(parts["indptr"], n), parts["indices"]
	case format == "csc":
		m.row, m.col = parts["indices"], expand(parts["indptr"], n)
	case format == "coo" && len(parts["coords"]) == 2*n:
		m.row, m.col = parts["coords"][:n], parts["coords"][n:]
	case format == "coo":
		m.row, m.col = parts["row"], parts["col"]
	case format == "":
		return ingest.Header{}, nil, errors.New("it holds the parts of a sparse matrix, but not its format; save the matrix with scipy.sparse.save_npz")
	default:
		return ingest.Header{}, nil, fmt.Errorf("it is a sparse matrix in scipy's %.10q format; save matrix.tocsr() instead", format)
	}
	if err := admitSparse(ctx, float64(len(m.values)), shape[0]); err != nil {
		return ingest.Header{}, nil, err
	}
	m.rows, m.cols = int(shape[0]), int(shape[1])
	header := ingest.Header{Fields: []ingest.Field{{Name: "values", List: true}}, Rows: int64(m.rows), Arrays: true}
	return header, m.read, m.sortByRow()
}

func admitSparse(ctx context.Context, entries, rows float64) error {
	return job.Admit(ctx, job.Need{Task: "reading the sparse matrix", Bytes: 32*entries + 16*rows, Remedy: "save fewer of its rows"})
}

// readSparseParts returns the name of the format, and the arrays of numbers, flattened.
func readSparseParts(ctx context.Context, members []*zip.File) (format string, parts map[string][]float64, err error) {
	parts = map[string][]float64{}
	for _, member := range members {
		name := strings.TrimSuffix(member.Name, ".npy")
		if !slices.Contains([]string{"format", "shape", "data", "indices", "indptr", "row", "col", "coords"}, name) {
			continue
		}
		data, err := unzip(member)
		if err != nil {
			return "", nil, err
		}
		a, err := describeNpy(name, data)
		if err != nil {
			return "", nil, fmt.Errorf("array %q %w", name, err)
		}
		n := 1.0
		for _, axis := range a.shape {
			n *= float64(axis)
		}
		if n*float64(a.element.size) > float64(member.UncompressedSize64) || a.element.isText() != (name == "format") || a.fortran || name == "format" && n != 1 {
			return "", nil, errSparse
		}
		if err := admitSparse(ctx, n, 0); err != nil {
			return "", nil, err
		}
		a.rows, a.width = int(n), 1
		if name == "format" {
			c, err := a.read(ctx, 1)
			if err != nil {
				return "", nil, err
			}
			format = c.Texts[0]
			continue
		}
		parts[name] = make([]float64, a.rows)
		if err := a.readAll(ctx, parts[name]); err != nil {
			return "", nil, err
		}
	}
	return format, parts, nil
}

// expand returns the row of each of n entries, given where each row starts. It is short of n if those are not in order.
func expand(starts []float64, n int) []float64 {
	index := make([]float64, 0, n)
	for i := 1; i < len(starts) && starts[i-1] == float64(len(index)) && starts[i] <= float64(n); i++ {
		for float64(len(index)) < starts[i] {
			index = append(index, float64(i-1))
		}
	}
	return index
}

// sortByRow checks the entries' places, and sets order and start by counting.
func (m *sparseMatrix) sortByRow() error {
	if len(m.row) != len(m.values) || len(m.col) != len(m.values) {
		return errSparse
	}
	m.order, m.start = make([]int, len(m.values)), make([]int, m.rows+1)
	for k, i := range m.row {
		if j := m.col[k]; !(i >= 0 && i < float64(m.rows) && j >= 0 && j < float64(m.cols)) {
			return errSparse
		}
		m.start[int(i)+1]++
	}
	for i := range m.rows {
		m.start[i+1] += m.start[i]
	}
	next := slices.Clone(m.start)
	for k, i := range m.row {
		m.order[next[int(i)]] = k
		next[int(i)]++
	}
	return nil
}

func (m *sparseMatrix) read(context.Context, []ingest.Use) (ingest.Batch, error) {
	n := min(m.rows-m.done, max(1, batchCells/m.cols))
	if n == 0 {
		return ingest.Batch{}, io.EOF
	}
	x := dense.New(n, m.cols)
	for _, k := range m.order[m.start[m.done]:m.start[m.done+n]] {
		x.Row(int(m.row[k]) - m.done)[int(m.col[k])] += m.values[k]
	}
	m.done += n
	return ingest.Batch{Columns: []schemas.Column{schemas.Lists("values", x)}}, nil
}
