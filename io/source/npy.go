package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/krr-toolkit/krr/ingest"
)

const (
	npyMagic = "\x93NUMPY"
	// maxNpyHeader is as much as the first version of the format allows.
	maxNpyHeader = 1 << 16
)

var (
	errNpyHeader = errors.New("has a damaged npy header; save it again with numpy.save")
	npyElement   = regexp.MustCompile(`^'?([<>|=]?)([a-zA-Z])(\d{1,7})'?$`)
)

// readNpyHeader leaves r at the start of the array's data.
func readNpyHeader(r io.Reader) (header npy.Header, err error) {
	defer func() {
		if recover() != nil { // the library slices the header without checking it
			err = errNpyHeader
		}
	}()
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start); err != nil || start[6] > 1 && binary.LittleEndian.Uint32(start[8:]) > maxNpyHeader {
		return header, errNpyHeader
	}
	start[6] = min(start[6], 2) // version 3 differs only in the encoding of field names
	decoder, err := npy.NewReader(io.MultiReader(bytes.NewReader(start), r))
	if err != nil {
		return header, errNpyHeader
	}
	return decoder.Header, nil
}

// newNpy reads the header of an array. Its errors follow the array's name.
func newNpy(name string, r io.Reader) (*array, error) {
	header, err := readNpyHeader(r)
	if err != nil {
		return nil, err
	}
	a := &array{name: name, data: r, shape: header.Descr.Shape, fortran: header.Descr.Fortran}
	if m := npyElement.FindStringSubmatch(header.Descr.Type); m != nil {
		size, _ := strconv.Atoi(m[3])
		if a.element = (element{m[2][0], size, m[1] == ">"}); a.element.kind == 'U' {
			a.element.size *= 4
		}
	}
	if !a.element.valid() {
		return nil, fmt.Errorf("holds numpy type %.60s, which is not real numbers of up to 64 bits or text; convert it with astype(float) or astype(str)", header.Descr.Type)
	}
	return a, a.measure()
}

func openNpy(in io.Reader) (ingest.Header, reader, error) {
	a, err := newNpy("values", in)
	if err != nil {
		return ingest.Header{}, nil, fmt.Errorf("it %w", err)
	}
	return openArray(a)
}

// openNpz makes a column of each array. Those that cannot be read, or have
// another length than the largest, are set aside. only names the one to read, if any.
func openNpz(members []*zip.File, only string) (ingest.Header, reader, error) {
	var names []string
	for _, member := range members {
		names = append(names, strings.TrimSuffix(member.Name, ".npy"))
	}
	if i := slices.Index(names, only); i >= 0 {
		members, names = members[i:i+1], names[i:i+1]
	} else if only != "" {
		return ingest.Header{}, nil, fmt.Errorf("there is no array %q; the arrays are %q", only, names)
	}
	all, largest := make(arrays, len(members)), &array{}
	for i, member := range members {
		name := names[i]
		data, err := member.Open()
		if err != nil {
			return ingest.Header{}, nil, damaged(err)
		}
		if all[i], err = newNpy(name, bufio.NewReader(&unpacker{from: data})); err != nil {
			all[i] = &array{name: name, unreadable: err}
		} else if all[i].rows*all[i].width > largest.rows*largest.width {
			largest = all[i]
		}
	}
	header := ingest.Header{Arrays: true, Rows: int64(largest.rows)}
	for _, a := range all {
		field := a.field()
		if a.unreadable != nil {
			field.Aside = a.unreadable.Error()
		} else if a.rows != largest.rows {
			field.Aside, header.Rows = fmt.Sprintf("has %s and not %d", plural(a.rows, "row"), largest.rows), 0
		}
		header.Fields = append(header.Fields, field)
	}
	return header, all.read, nil
}
