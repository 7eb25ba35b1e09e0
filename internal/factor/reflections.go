package factor

import (
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
)

// reflectionBlock is I − uᵀv, the product of some of the band's reflections. It acts on the entries from the given one.
type reflectionBlock struct {
	u, v dense.Matrix
	from int
}

var spareReflections dense.Spare

// eachReflectionBlock hands apply the reflections that reduceToBand left in a, so many at a time, from the last
// block to the first unless forward. Each block is gathered while the one before it is applied.
func eachReflectionBlock(a dense.Matrix, size int, forward bool, apply func(b reflectionBlock) error) (err error) {
	n := a.Rows
	count := (n - 1) / width * width
	if count <= 0 {
		return nil
	}
	room, release := spareReflections.Borrow(4*size, n)
	defer release()
	s, blocks := dense.New(size, size), (count+size-1)/size
	gather := func(step int) reflectionBlock {
		if step == blocks {
			return reflectionBlock{}
		}
		first := (blocks - 1 - step) * size
		if forward {
			first = step * size
		}
		rows, from, at := min(size, count-first), first+width, step%2*2*size
		u, v := room.View(at, 0, rows, n-from), room.View(at+size, 0, rows, n-from)
		dense.Copy(v, a.View(first, from, rows, n-from))
		for i := range rows {
			clear(v.Row(i)[:min(i, v.Cols)])
		}
		accumulate(u, v, s.View(0, 0, rows, rows))
		return reflectionBlock{u, v, from}
	}
	next := gather(0)
	for step := 0; step < blocks && err == nil; step++ {
		block := next
		parallel.Do(func() { err = apply(block) }, func() { next = gather(step + 1) })
	}
	return err
}

// applyBandReflections sets x = xQᵀ for the Q that reduceToBand left in a,
// which takes rows from the band's basis back to the matrix's; or, if forward, x = xQ.
func applyBandReflections(x, a dense.Matrix, forward bool, report reporter) error {
	const batch = 4096 // rows of x between reports
	n, size := a.Rows, width*min(4, 1+x.Rows/768)
	scratch := dense.New(min(batch, x.Rows), size)
	return eachReflectionBlock(a, size, forward, func(b reflectionBlock) error {
		if !forward {
			b.u, b.v = b.v, b.u
		}
		for i := 0; i < x.Rows; i += batch {
			height := min(batch, x.Rows-i)
			reflectRows(x.View(i, b.from, height, n-b.from), b.u, b.v, scratch.View(0, 0, height, b.v.Rows))
			if err := report(square(n+width-b.from, n)); err != nil {
				return err
			}
		}
		return nil
	})
}
