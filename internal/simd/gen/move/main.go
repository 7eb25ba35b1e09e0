// Command move writes the routines that copy and transpose blocks. Memory
// limits them, so AVX2 serves both instruction sets.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

const signature = "func(dst *float64, dstRow int, src *float64, srcRow, rows, cols int)"

func main() {
	ConstraintExpr("!purego")
	copyBlock(isa.AVX2)
	transpose(isa.AVX2)
	prefetch(isa.AVX2)
	Generate()
}

func prefetch(s isa.Set) {
	s.Function("prefetch", "func(x []float64)")
	x := isa.Base("x")
	isa.Loop("line", isa.Len("x"), 8, func() {
		PREFETCHT1(Mem{Base: x})
		isa.Advance(8, x)
	})
	RET()
}

// copyBlock needs a multiple of four columns.
func copyBlock(s isa.Set) {
	s.Function("copyBlock", signature)
	dst, dstRow, src, srcRow := isa.Word("dst"), isa.Bytes("dstRow"), isa.Word("src"), isa.Bytes("srcRow")
	isa.Loop("row", isa.Word("rows"), 1, func() {
		to, from := isa.Copy(dst), isa.Copy(src)
		isa.Loop("column", isa.Word("cols"), 4, func() {
			VMOVUPD(s.Load(s.At(from, 0)), s.At(to, 0))
			isa.Advance(4, to, from)
		})
		ADDQ(dstRow, dst)
		ADDQ(srcRow, src)
	})
	isa.Return()
}

// transpose needs a multiple of four rows and of four columns.
func transpose(s isa.Set) {
	s.Function("transpose", signature)
	dst, dstRow, src, srcRow := isa.Word("dst"), isa.Bytes("dstRow"), isa.Word("src"), isa.Bytes("srcRow")
	isa.Loop("row", isa.Word("rows"), 4, func() {
		to, upper, lower := isa.Copy(dst), isa.Copy(src), GP64()
		LEAQ(Mem{Base: src}.Idx(srcRow, 2), lower)
		// halves joins two doubles of an upper row to those two rows below.
		halves := func(m Mem) reg.VecVirtual {
			v := YMM()
			m.Base = upper
			VMOVUPD(m, v.AsX())
			m.Base = lower
			VINSERTF128(U8(1), m, v, v)
			return v
		}
		isa.Loop("column", isa.Word("cols"), 4, func() {
			for _, offset := range []int{0, 16} {
				even, odd, out := halves(Mem{Disp: offset}), halves(Mem{Disp: offset}.Idx(srcRow, 1)), YMM()
				VUNPCKLPD(odd, even, out)
				VMOVUPD(out, Mem{Base: to})
				VUNPCKHPD(odd, even, out)
				VMOVUPD(out, Mem{Base: to}.Idx(dstRow, 1))
				LEAQ(Mem{Base: to}.Idx(dstRow, 2), to)
			}
			isa.Advance(4, upper, lower)
		})
		isa.Advance(4, dst)
		LEAQ(Mem{Base: src}.Idx(srcRow, 4), src)
	})
	isa.Return()
}
