package source

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/phrase"
)

const (
	npyMagic = "\x93NUMPY"
	// maxNpyHeader is as much as the first version of the format allows.
	maxNpyHeader = 1 << 16
)

var (
	errNpyHeader = errors.New("has a damaged npy header; save it again with numpy.save")

	// The header is a Python dictionary with these three keys, in any order.
	npyDescr   = regexp.MustCompile(`['"]descr['"]\s*:\s*(\[|['"][^'"]*['"])`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\sL,]*)\)`) // Python 2 wrote 3L

	npyElement = regexp.MustCompile(`^.([<>|=]?)([a-zA-Z])(\d{1,7}).$`)
)

// readNpyHeader returns the header's dictionary, and leaves r at the start of the array's data.
func readNpyHeader(r io.Reader) (string, error) {
	var start [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil || !strings.HasPrefix(string(start[:]), npyMagic) {
		return "", errNpyHeader
	}
	var length [4]byte // two bytes of it in version 1
	_, err := io.ReadFull(r, length[:2*min(2, start[len(npyMagic)])])
	n := binary.LittleEndian.Uint32(length[:])
	if err != nil || n > maxNpyHeader {
		return "", errNpyHeader
	}
	header := make([]byte, n)
	if _, err := io.ReadFull(r, header); err != nil {
		return "", errNpyHeader
	}
	return string(header), nil
}

// describeNpy returns an array of any shape, as its header describes it. Its errors follow the array's name.
func describeNpy(name string, r io.Reader) (*array, error) {
	header, err := readNpyHeader(r)
	if err != nil {
		return nil, err
	}
	descr, fortran, shape := npyDescr.FindStringSubmatch(header), npyFortran.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	switch {
	case descr == nil || fortran == nil || shape == nil:
		return nil, errNpyHeader
	case descr[1] == "[":
		return nil, errors.New("holds a structured array; save pandas.DataFrame(array) with to_parquet")
	}
	a := &array{name: name, data: r, fortran: fortran[1] == "True"}
	for _, axis := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(axis)
		if err != nil {
			return nil, errNpyHeader
		}
		a.shape = append(a.shape, n)
	}
	if m := npyElement.FindStringSubmatch(descr[1]); m != nil {
		size, _ := strconv.Atoi(m[3])
		if a.element = (element{m[2][0], size, m[1] == ">"}); a.element.kind == 'U' {
			a.element.size *= 4
		}
	}
	if !a.element.valid() {
		return nil, fmt.Errorf("holds numpy type %.60s, which is not real numbers of up to 64 bits or text; convert it with astype(float) or astype(str)", descr[1])
	}
	return a, nil
}

// newNpy returns an array that has a row for each point.
func newNpy(name string, r io.Reader) (*array, error) {
	a, err := describeNpy(name, r)
	if err != nil {
		return nil, err
	}
	return a, a.measure()
}

func openNpy(in io.Reader) (ingest.Header, reader, error) {
	a, err := describeNpy("values", in)
	if err != nil {
		return ingest.Header{}, nil, fmt.Errorf("it %w", err)
	}
	return openArray(a)
}

// openNpz makes a column of each array. Those that cannot be read, or have
// another length than the largest, are set aside. only names the one to read, if any.
func openNpz(ctx context.Context, members []*zip.File, only string) (ingest.Header, reader, error) {
	var names []string
	for _, member := range members {
		names = append(names, strings.TrimSuffix(member.Name, ".npy"))
	}
	switch i := slices.Index(names, only); {
	case i >= 0:
		members, names = members[i:i+1], names[i:i+1]
	case only != "":
		return ingest.Header{}, nil, fmt.Errorf("there is no array %q; the arrays are %q", only, names)
	case slices.Contains(names, "shape") && slices.Contains(names, "data") && (slices.Contains(names, "format") || slices.Contains(names, "indptr")):
		return openSparse(ctx, members)
	}
	all, largest := make(arrays, len(members)), &array{}
	for i, member := range members {
		data, err := unzip(member)
		if err != nil {
			return ingest.Header{}, nil, err
		}
		if all[i], err = newNpy(names[i], bufio.NewReader(data)); err != nil {
			all[i] = &array{name: names[i], unreadable: err}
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
			field.Aside, header.Rows = fmt.Sprintf("has %s and not %d", phrase.Count(a.rows, "row"), largest.rows), 0
		}
		header.Fields = append(header.Fields, field)
	}
	return header, all.read, nil
}
