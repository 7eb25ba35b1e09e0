package parquet

import "io"

// relayBytes is large enough that handing a buffer to another thread costs little.
const relayBytes = 1 << 20

// relay writes one buffer while the next is filled, so that encoding and writing overlap.
type relay struct {
	to              io.Writer
	filling, behind []byte
	written         chan error // the outcome of writing behind
	err             error
}

func newRelay(to io.Writer) *relay {
	r := &relay{to: to, written: make(chan error, 1)}
	r.written <- nil
	return r
}

func (r *relay) Write(p []byte) (int, error) {
	if r.filling = append(r.filling, p...); len(r.filling) >= relayBytes {
		r.handOver()
	}
	return len(p), r.err
}

func (r *relay) handOver() {
	r.err = <-r.written
	r.filling, r.behind = r.behind[:0], r.filling
	go func(data []byte, err error) {
		if err == nil {
			_, err = r.to.Write(data)
		}
		r.written <- err
	}(r.behind, r.err)
}

// finish writes what is left, and returns the first failure.
func (r *relay) finish() error {
	r.handOver()
	return <-r.written
}
