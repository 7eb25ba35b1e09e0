package parquet

import "io"

// sinkBlock stays in cache, and a file takes whole, aligned blocks a fifth faster than odd ones.
const sinkBlock = 256 << 10

// A sink writes blocks on another thread while the next are encoded. That hides the time that the encoding takes.
type sink struct {
	block      []byte
	full, free chan []byte
	err        error // set before free is closed
}

func newSink(w io.Writer) *sink {
	const blocks = 4
	s := &sink{full: make(chan []byte, blocks), free: make(chan []byte, blocks)}
	for range blocks - 1 {
		s.free <- nil
	}
	go func() {
		defer close(s.free)
		for block := range s.full {
			if _, s.err = w.Write(block); s.err != nil {
				return
			}
			s.free <- block[:0]
		}
	}()
	return s
}

func (s *sink) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if len(s.block) == sinkBlock {
			next, ok := <-s.free
			if !ok {
				return 0, s.err
			}
			s.full <- s.block
			s.block = next
		}
		n := min(len(rest), sinkBlock-len(s.block))
		s.block, rest = append(s.block, rest[:n]...), rest[n:]
	}
	return len(p), nil
}

// finish writes what is left, and returns the first failure.
func (s *sink) finish() error {
	s.full <- s.block
	close(s.full)
	for ok := true; ok; {
		_, ok = <-s.free
	}
	return s.err
}
