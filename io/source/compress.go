package source

import (
	"archive/zip"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/io/file"
)

var errExpansion = fmt.Errorf("it unpacks to more than %d times its size, which is the limit; if that is right, unpack it first", maxExpansion)

var errDamaged = errors.New("it is damaged or cut short")

func damaged(err error) error {
	if errors.Is(err, errDamaged) {
		return err
	}
	return fmt.Errorf("%w (%w); copy or download it again", errDamaged, err)
}

// decompress returns the contents of a compressed input, and nil for any other.
func (s *Source) decompress(ctx context.Context, in *file.Input) (_ io.Reader, err error) {
	u := &unpacker{packed: s.counted(in)}
	switch start, _ := in.Peek(10); {
	case startsWith(in, "\x1f\x8b"):
		u.from, err = gzip.NewReader(u.packed)
	case startsWith(in, "\x28\xb5\x2f\xfd"):
		var decoder *zstd.Decoder
		window := uint64(max(zstd.MinWindowSize, min(128<<20, job.Budget(ctx)/2))) // it is held twice over
		if decoder, err = zstd.NewReader(u.packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window)); err == nil {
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

// unzip returns the contents of a member of an archive.
func unzip(member *zip.File) (io.Reader, error) {
	data, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) || member.Flags&1 != 0 {
		return nil, errors.New("it is a zip archive that is encrypted, or compressed with other than deflate; unpack it first")
	} else if err != nil {
		return nil, damaged(err)
	}
	return &unpacker{from: data}, nil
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
	case errors.Is(u.err, zstd.ErrWindowSizeExceeded), errors.Is(u.err, zstd.ErrDecoderSizeExceeded):
		u.err = errors.New(`unpacking it needs more memory than is allowed; pipe it through "zstd -dc"`)
	case u.err != nil && !errors.Is(u.err, io.EOF):
		u.err = damaged(u.err)
	case u.packed != nil && u.bytes > max(freeExpansion, maxExpansion*u.packed.bytes):
		u.err = errExpansion
	}
	return n, u.err
}
