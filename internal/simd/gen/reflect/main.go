// Command reflect writes the routines that apply short Householder reflections.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

// These match simd.Span, simd.GroupSpan and the doubles in a simd.Group.
const (
	span      = 48
	groupSpan = span + 8
	groupSize = 2 * 8 * groupSpan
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

// reflect keeps the tile w = vx in registers between its two passes over x, and
// skips the corners of u and v that are zero. It prefetches the next group and
// the next span of x.
func reflect(s isa.Set) {
	s.Function("reflect", "func(x, u, v *float64)")
	w := make([][]reg.VecVirtual, s.Rows)
	for i := range w {
		w[i] = s.Zeros(3)
	}
	for _, name := range []string{"v", "u"} {
		x, factors, ahead := isa.Word("x"), isa.Word(name), isa.Word(name)
		// step takes one row of x through the reflections in [from, to).
		step := func(from, to int) {
			row := load(s, x, 0, 3)
			for i := from; i < to; i++ {
				factor := s.Broadcast(Mem{Base: factors, Disp: 8 * groupSpan * i})
				for j := range row {
					if name == "v" {
						VFMADD231PD(row[j], factor, w[i][j])
					} else {
						VFNMADD231PD(w[i][j], factor, row[j])
					}
				}
			}
			for j := range row {
				if name == "u" {
					VMOVUPD(row[j], s.At(x, j))
				} else {
					PREFETCHT1(s.At(x, 3*span+j))
				}
			}
			PREFETCHT0(Mem{Base: ahead, Disp: 8 * groupSize})
			isa.Advance(s.Rows, ahead)
			isa.Advance(3*s.Lanes, x)
			isa.Advance(1, factors)
		}
		full := span
		for i := 1; name == "v" && i < s.Rows; i++ {
			step(0, i)
			full--
		}
		count := GP64()
		MOVQ(U32(full), count)
		isa.Loop(name+"Row", count, 1, func() { step(0, s.Rows) })
		for i := 1; i < s.Rows; i++ {
			step(i, s.Rows)
		}
	}
	isa.Return()
}
