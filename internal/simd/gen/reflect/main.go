// Command reflect writes the routines that apply short Householder reflections.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

// These match simd.Span and simd.GroupSpan.
const (
	span      = 48
	groupSpan = span + 8
)

func main() { isa.Generate(combineRows, dotRows, rankTwo, reflect) }

func load(s isa.Set, base reg.Register, first, count int) []reg.VecVirtual {
	out := make([]reg.VecVirtual, count)
	for i := range out {
		out[i] = s.Load(s.At(base, first+i))
	}
	return out
}

func combineRows(s isa.Set) {
	s.Function("combineRows", "func(dst, x, a *float64, aRow, rows int)")
	dst, x, a, aRow := isa.Word("dst"), isa.Word("x"), isa.Word("a"), isa.Bytes("aRow")
	sums := s.Zeros(span / s.Lanes)
	isa.Loop("row", isa.Word("rows"), 1, func() {
		factor := s.Broadcast(Mem{Base: x})
		for i, sum := range sums {
			VFMADD231PD(s.At(a, i), factor, sum)
		}
		isa.Advance(1, x)
		ADDQ(aRow, a)
	})
	for i, sum := range sums {
		VMOVUPD(sum, s.At(dst, i))
	}
	isa.Return()
}

func dotRows(s isa.Set) {
	s.Function("dotRows", "func(dst, x, a *float64, aRow, rows int)")
	dst, a, aRow := isa.Word("dst"), isa.Word("a"), isa.Bytes("aRow")
	x := load(s, isa.Word("x"), 0, span/s.Lanes)
	isa.Loop("row", isa.Word("rows"), 1, func() {
		sums := []reg.VecVirtual{s.Vector(), s.Vector()}
		for i := range x {
			if i < len(sums) {
				VMULPD(s.At(a, i), x[i], sums[i])
			} else {
				VFMADD231PD(s.At(a, i), x[i], sums[i%2])
			}
		}
		VADDPD(sums[1], sums[0], sums[0])
		VMOVSD(s.Fold(sums[0], VADDPD), Mem{Base: dst})
		isa.Advance(1, dst)
		ADDQ(aRow, a)
	})
	isa.Return()
}

// rankTwo covers the span six vectors at a time, with u and v in registers.
func rankTwo(s isa.Set) {
	const width = 6
	s.Function("rankTwo", "func(a *float64, aRow, rows int, x, u, y, v *float64)")
	for first := 0; first < span/s.Lanes; first += width {
		a, aRow, x, y := isa.Word("a"), isa.Bytes("aRow"), isa.Word("x"), isa.Word("y")
		u, v := load(s, isa.Word("u"), first, width), load(s, isa.Word("v"), first, width)
		isa.Loop(fmt.Sprint("from", first), isa.Word("rows"), 1, func() {
			xi, yi := s.Broadcast(Mem{Base: x}), s.Broadcast(Mem{Base: y})
			for i := range width {
				entry := s.Load(s.At(a, first+i))
				VFNMADD231PD(u[i], xi, entry)
				VFNMADD231PD(v[i], yi, entry)
				VMOVUPD(entry, s.At(a, first+i))
			}
			isa.Advance(1, x, y)
			ADDQ(aRow, a)
		})
	}
	isa.Return()
}

// reflect keeps the tile w = vx in registers between its two passes over x.
func reflect(s isa.Set) {
	s.Function("reflect", "func(x *float64, rows int, u, v *float64)")
	w := make([][]reg.VecVirtual, s.Rows)
	for i := range w {
		w[i] = s.Zeros(3)
	}
	pass := func(name string, step func(entry, factor, w reg.VecVirtual), store bool) {
		x, factors := isa.Word("x"), isa.Word(name)
		isa.Loop(name+"Row", isa.Word("rows"), 1, func() {
			row := load(s, x, 0, 3)
			for i := range w {
				factor := s.Broadcast(Mem{Base: factors, Disp: 8 * groupSpan * i})
				for j := range row {
					step(row[j], factor, w[i][j])
				}
			}
			for j := range row {
				if store {
					VMOVUPD(row[j], s.At(x, j))
				}
			}
			isa.Advance(3*s.Lanes, x)
			isa.Advance(1, factors)
		})
	}
	pass("v", func(entry, factor, w reg.VecVirtual) { VFMADD231PD(entry, factor, w) }, false)
	pass("u", func(entry, factor, w reg.VecVirtual) { VFNMADD231PD(w, factor, entry) }, true)
	isa.Return()
}
