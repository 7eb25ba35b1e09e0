package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// chunkBytes is the usual size of a chunk: large enough to repay a thread, and small enough for its cache.
const chunkBytes = 512 << 10

// parsedBytes is the most that a byte of text takes while it is parsed: itself, and a bit string's 0 or 1 as a number, twice.
const parsedBytes = 17

var errLongLine = fmt.Errorf("a record runs past the limit of %d MB; look for a quote that is never closed", maxRecordBytes>>20)

// chunker cuts text into chunks of whole records. Where it cuts depends on the text alone.
type chunker struct {
	text   io.Reader
	size   int
	memory *allowance
	held   []byte   // read and not yet handed on
	err    error    // what stopped the reading
	spare  [][]byte // chunks that were handed back
}

// fill reads until it holds n bytes, or the text ends. The last line always gets a line end.
func (c *chunker) fill(n int) {
	for len(c.held) < n && c.err == nil {
		if len(c.held) > 2*chunkBytes {
			if c.err = c.memory.reserve(parsedBytes * len(c.held)); c.err != nil {
				return
			}
		}
		if len(c.held) == cap(c.held) {
			c.held = slices.Grow(c.held, min(n-len(c.held), 4096+16*len(c.held)))
		}
		var read int
		read, c.err = c.text.Read(c.held[len(c.held):min(n, cap(c.held), len(c.held)+chunkBytes)])
		c.held = c.held[:len(c.held)+read]
		if errors.Is(c.err, io.EOF) && len(c.held) > 0 && !isLineEnd(c.held[len(c.held)-1]) {
			c.held = append(c.held, '\n')
		}
	}
}

// peek returns whole lines from the start, enough to tell the format and the layout by, and sizes the chunks to them.
func (c *chunker) peek() ([]byte, error) {
	for c.size = chunkBytes; ; c.size *= 2 {
		c.fill(c.size)
		lines := countLines(c.held)
		if c.err != nil || lines >= 256 || c.size >= 16*chunkBytes && lines >= 4 || c.size >= maxRecordBytes || bytes.IndexByte(c.held, 0) >= 0 {
			break
		}
	}
	whole := c.held[:bytes.LastIndexAny(c.held, "\r\n")+1]
	switch {
	case len(whole) > 0 || errors.Is(c.err, io.EOF):
		return whole, nil
	case c.err != nil:
		return nil, c.err
	}
	return nil, errLongLine
}

// next returns the next chunk, and whether it is known to be the last. Records
// that came before a failure to read are returned first.
func (c *chunker) next(d delimiter) (chunk []byte, last bool, err error) {
	for size := c.size; ; size *= 2 {
		c.fill(size)
		end := len(c.held)
		if last = errors.Is(c.err, io.EOF); !last {
			// Blank lines wait for the next chunk, which shows whether they end the text.
			end = d.lastRecordEnd(c.held)
			if filled := len(bytes.TrimRight(c.held[:end], " \t\r\n")); filled > 0 {
				end = nextLine(c.held, filled)
			}
		}
		switch {
		case end > 0:
			var buffer []byte
			if n := len(c.spare); n > 0 {
				buffer, c.spare = c.spare[n-1][:0], c.spare[:n-1]
			} else if !last {
				buffer = make([]byte, 0, c.size)
			}
			chunk, c.held = c.held[:end], append(buffer, c.held[end:]...)
			return chunk, last, nil
		case c.err != nil:
			return nil, true, c.err
		case size >= maxRecordBytes:
			c.held, c.err = nil, errLongLine
		}
	}
}

// recycle hands back a chunk that nothing refers to any more.
func (c *chunker) recycle(chunk []byte) { c.spare = append(c.spare, chunk) }

// lineReader hands on a chunker's lines that are not blank, and counts them all.
type lineReader struct {
	*chunker
	rest []byte
	line int
}

func (r *lineReader) nextLine() ([]byte, error) {
	for {
		if len(r.rest) == 0 {
			var err error
			if r.rest, _, err = r.next(noQuotes); err != nil {
				return nil, err
			}
		}
		end := nextLine(r.rest, 0)
		line := bytes.TrimSpace(r.rest[:end])
		if r.rest, r.line = r.rest[end:], r.line+1; len(line) > 0 {
			return line, nil
		}
	}
}
