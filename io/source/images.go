package source

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/schemas"
)

// idxElements are the types of an IDX file, by its third byte. The fourth counts the axes.
var idxElements = map[byte]element{
	0x08: {'u', 1, true}, 0x09: {'i', 1, true}, 0x0b: {'i', 2, true},
	0x0c: {'i', 4, true}, 0x0d: {'f', 4, true}, 0x0e: {'f', 8, true},
}

func isIDX(in *file.Input) bool {
	start, _ := in.Peek(4)
	return len(start) == 4 && startsWith(in, "\x00\x00") && idxElements[start[2]].valid() && start[3] >= 1 && start[3] <= 5
}

// openIDX reads the format of MNIST.
func openIDX(in *file.Input) (ingest.Header, reader, error) {
	var magic [4]byte
	_, _ = in.Read(magic[:]) // isIDX has buffered it
	sizes := make([]uint32, magic[3])
	if err := binary.Read(in, binary.BigEndian, sizes); err != nil {
		return ingest.Header{}, nil, damaged(io.ErrUnexpectedEOF)
	}
	a := &array{name: "values", data: in, element: idxElements[magic[2]]}
	for _, size := range sizes {
		a.shape = append(a.shape, int(size))
	}
	return openArray(a)
}

// cifarPixels is the bytes in a CIFAR image: 32 × 32 in each of three colours.
const cifarPixels = 3072

// cifarLabels returns the names of the bytes before each image if the input is CIFAR, and otherwise nil.
// The format has no mark of its own, so those bytes must be classes in the first records.
func cifarLabels(in *file.Input, named bool) []string {
	if first, _ := in.Peek(1); len(first) == 0 || first[0] >= 20 {
		return nil
	}
	start, _ := in.Peek(64 * (cifarPixels + 2))
	if len(start) <= cifarPixels || !named && utf8.Valid(start[:cifarPixels]) {
		return nil
	}
	fits := func(classes ...byte) bool {
		for at := 0; at+len(classes) <= len(start); at += len(classes) + cifarPixels {
			for i, n := range classes {
				if start[at+i] >= n {
					return false
				}
			}
		}
		return true
	}
	switch ten, hundred := fits(10), fits(20, 100); {
	case ten && (!hundred || len(start)%(cifarPixels+2) != 0 || len(start) == 64*(cifarPixels+2)):
		return []string{"label"}
	case hundred:
		return []string{"coarse_label", "label"}
	}
	return nil
}

// openCIFAR reads the binary form of CIFAR-10 or CIFAR-100.
func openCIFAR(in io.Reader, labels []string) (ingest.Header, reader, error) {
	header := ingest.Header{Arrays: true, Label: "label"}
	for _, name := range labels {
		header.Fields = append(header.Fields, ingest.Field{Name: name, Answer: true})
	}
	header.Fields = append(header.Fields, ingest.Field{Name: "pixels", List: true, Bytes: true})
	size, done := len(labels)+cifarPixels, 0
	raw := make([]byte, batchCells/size*size)
	return header, func(context.Context, []ingest.Use) (batch ingest.Batch, _ error) {
		got, err := io.ReadFull(in, raw)
		n := got / size
		switch {
		case got%size != 0:
			return batch, fmt.Errorf("it ends inside image %d, so it is cut short; copy or download it again", done+n+1)
		case err != nil && (n == 0 || errors.Unwrap(err) != nil):
			return batch, err
		}
		for j, name := range labels {
			classes := make([]int64, n)
			for i := range classes {
				classes[i] = int64(raw[i*size+j])
			}
			batch.Columns = append(batch.Columns, schemas.Ints(name, classes))
		}
		pixels := dense.New(n, cifarPixels)
		for i := range n {
			element{kind: 'u', size: 1}.numbers(pixels.Row(i), raw[i*size+len(labels):])
		}
		done += n
		batch.Columns = append(batch.Columns, schemas.Lists("pixels", pixels))
		return batch, nil
	}, nil
}
