package factor

import (
	"runtime"
	"sync"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// chase reduces a band B to the tridiagonal QᵀBQ. Sweep s clears row s with one
// reflection, and chases the bulge that this makes down the band with one more
// every width rows (Lang 1993).
type chase struct {
	band band
	// carried becomes carried·Q. Each row ends in width zeros of padding.
	carried dense.Matrix
	// record, unless empty, receives the reflections below its diagonal.
	record dense.Matrix
}

// sweepReflections returns where a record keeps the reflections of a sweep, end to end.
func sweepReflections(record dense.Matrix, sweep int) []float64 {
	length := record.Rows - 1 - sweep
	return record.Row(length)[:length]
}

// One thread takes a group of sweeps down the band together, to share its
// cache. Shorter groups leave room for more threads, and give the same result.
const maxGroup = 12

// run returns the tridiagonal matrix. Each sweep may take a step once the sweep
// before it has taken the next, so groups follow each other on different threads.
func (c chase) run(report reporter) (diagonal, offDiagonal []float64, err error) {
	n := c.band.n
	sweeps, group := max(0, n-2), max(2, min(maxGroup, n/(2*width*runtime.GOMAXPROCS(0))))
	err = parallel.Pipeline((sweeps+group-1)/group, n/(2*group*width), func(i int, stage parallel.Stage) error {
		first := i * group
		if i%16 == 0 {
			if err := report(1 - square(n-first, n)); err != nil {
				return err
			}
		}
		c.runGroup(first, min(group, sweeps-first), stage)
		return nil
	})
	diagonal, offDiagonal = make([]float64, n), make([]float64, n)
	for i := range n {
		diagonal[i], offDiagonal[i] = c.band.from(i, i)[0], c.band.from(i, i)[1]
	}
	return diagonal, offDiagonal[:max(0, n-1)], err
}

// sweeper is a group's scratch.
type sweeper struct {
	reflections      [maxGroup]simd.Short
	w, z, next, zero simd.Short
}

var sweepers = sync.Pool{New: func() any { return new(sweeper) }}

func (c chase) runGroup(first, count int, stage parallel.Stage) {
	s := sweepers.Get().(*sweeper)
	defer sweepers.Put(s)
	for tick := 0; first+1+(tick-count+1)*width < c.band.n; tick++ {
		stage.Await(tick + 2)
		for k := range min(count, tick+1) {
			sweep, step, v := first+k, tick-k, &s.reflections[k]
			at := sweep + 1 + step*width
			if at >= c.band.n {
				continue
			}
			if step == 0 {
				row := c.band.from(sweep, at)[:width]
				copy(v[:], row)
				collapse(row, householder(v[:]))
			}
			if !c.record.Empty() {
				copy(sweepReflections(c.record, sweep)[step*width:], v[:])
			}
			c.carry(s, at, v)
			c.reflectDiagonal(s, at, v)
			c.passBulge(s, at, v)
		}
		stage.Reach(tick - count + 2)
	}
}

func collapse(row []float64, beta float64) {
	clear(row)
	row[0] = beta
}

func (c chase) carry(s *sweeper, at int, v *simd.Short) {
	for i := 0; i < c.carried.Rows; i += width {
		rows, dots := c.carried.Data[i*c.carried.Stride+at:], s.z[:min(width, c.carried.Rows-i)]
		simd.DotRows(dots, v, rows, c.carried.Stride)
		simd.RankTwo(rows, c.carried.Stride, dots, v, dots, &s.zero)
	}
}

// reflectDiagonal applies I − vvᵀ to both sides of the diagonal block that starts in row at.
func (c chase) reflectDiagonal(s *sweeper, at int, v *simd.Short) {
	block := c.band.from(at, at)
	// The last row has just joined the block, and only its mirror image is current.
	for j := range width - 1 {
		block[(width-1)*bandStride+j] = block[j*bandStride+width-1]
	}
	simd.CombineRows(&s.w, v, block, bandStride)
	simd.Axpy(-simd.Dot(s.w[:], v[:])/2, v[:], s.w[:])
	simd.RankTwo(block, bandStride, v[:], &s.w, s.w[:], v)
}

// passBulge applies I − vvᵀ to the left of the block beside the diagonal one. It
// then replaces v with the reflection that clears that block's first row, and
// applies this on the right.
func (c chase) passBulge(s *sweeper, at int, v *simd.Short) {
	if at+width >= c.band.n {
		return
	}
	block := c.band.from(at, at+width)
	simd.CombineRows(&s.w, v, block, bandStride)
	copy(s.next[:], block)
	simd.Axpy(-v[0], s.w[:], s.next[:])
	beta := householder(s.next[:])
	simd.DotRows(s.z[:], &s.next, block, bandStride)
	simd.Axpy(-simd.Dot(s.w[:], s.next[:]), v[:], s.z[:])
	simd.RankTwo(block, bandStride, v[:], &s.w, s.z[:], &s.next)
	collapse(block[:width], beta)
	*v = s.next
}
