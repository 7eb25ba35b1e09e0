package source

import (
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/krr-toolkit/krr/io/file"
)

var errExpansion = fmt.Errorf("it unpacks to more than %d times its size, which is the limit; if that is right, unpack it first", maxExpansion)

func damaged(err error) error {
	return fmt.Errorf("it is damaged or cut short (%w); copy or download it again", err)
}

// decompress returns the contents of a compressed input, and nil for any other.
func (s *Source) decompress(in *file.Input) (_ io.Reader, err error) {
	u := &unpacker{packed: s.counted(in)}
	switch start, _ := in.Peek(10); {
	case startsWith(in, "\x1f\x8b"):
		u.from, err = gzip.NewReader(u.packed)
	case startsWith(in, "\x28\xb5\x2f\xfd"):
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(u.packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)); err == nil {
			u.from = decoder
			s.onClose(decoder.Close)
		}
	case len(start) == 10 && startsWith(in, "BZh") && string(start[4:]) == "1AY&SY":
		u.from = bzip2.NewReader(u.packed)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, damaged(err)
	}
	return u, nil
}

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

// unpacker explains a decompressor's errors, and with packed limits its expansion.
type unpacker struct {
	from   io.Reader
	packed *counter
	bytes  int64
	err    error
}

func (u *unpacker) Read(p []byte) (n int, _ error) {
	if u.err != nil {
		return 0, u.err
	}
	n, u.err = u.from.Read(p)
	switch u.bytes += int64(n); {
	case u.err != nil && !errors.Is(u.err, io.EOF):
		u.err = damaged(u.err)
	case u.packed != nil && u.bytes > max(freeExpansion, maxExpansion*u.packed.bytes):
		u.err = errExpansion
	}
	return n, u.err
}
