// Command single writes the routines of large fits: a product tile in single precision,
// the conversions between the precisions, and the product of a strip with both of its sides.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

func main() { isa.Generate(tile, widen, narrow, bothWays) }

// panel is the number of points in a packed panel: simd.PanelWidth.
const panel = 48

// half returns the part of a register that holds as many singles as the whole holds doubles.
func half(s isa.Set, v reg.VecVirtual) reg.Register {
	if s == isa.AVX512 {
		return v.AsY()
	}
	return v.AsX()
}

func tile(s isa.Set) {
	const width = 3
	s.Function("singleTile", "func(k int, a, b *float32, c *float64, cRow int, add bool)")
	k, a, b, sums := isa.Word("k"), isa.Word("a"), isa.Word("b"), s.Zeros(s.Rows*width)
	isa.Loop("step", k, 1, func() {
		var row [width]reg.VecVirtual
		for j := range row {
			row[j] = s.Load(s.At(b, j))
		}
		PREFETCHT0(Mem{Base: a, Disp: 16 * 4 * panel})
		for i := range s.Rows {
			entry := s.Vector()
			VBROADCASTSS(Mem{Base: a, Disp: 4 * i}, entry)
			for j := range row {
				VFMADD231PS(row[j], entry, sums[i*width+j])
			}
		}
		isa.Advance(panel/2, a, b)
	})
	c, cRow := isa.Word("c"), isa.Bytes("cRow")
	store := func(add bool) {
		for i, sum := range sums {
			low := s.Vector()
			VCVTPS2PD(half(s, sum), low)
			if s == isa.AVX512 {
				VEXTRACTF64X4(U8(1), sum, sum.AsY())
			} else {
				VEXTRACTF128(U8(1), sum, sum.AsX())
			}
			VCVTPS2PD(half(s, sum), sum)
			for j, v := range []reg.VecVirtual{low, sum} {
				at := s.At(c, i%width*2+j)
				if add {
					VADDPD(at, v, v)
				}
				VMOVUPD(v, at)
			}
			if i%width == width-1 {
				ADDQ(cRow, c)
			}
		}
		isa.Return()
	}
	add := Load(Param("add"), GP8())
	TESTB(add, add)
	JZ(LabelRef("overwrite"))
	store(true)
	Label("overwrite")
	store(false)
}

func widen(s isa.Set) {
	s.Function("widen", "func(dst []float64, src []float32)")
	dst, src := isa.Base("dst"), isa.Base("src")
	isa.Loop("step", isa.Len("src"), 2*s.Lanes, func() {
		for j := range 2 {
			v := s.Vector()
			VCVTPS2PD(Mem{Base: src, Disp: 4 * s.Lanes * j}, v)
			VMOVUPD(v, s.At(dst, j))
		}
		isa.Advance(2*s.Lanes, dst)
		isa.Advance(s.Lanes, src)
	})
	isa.Return()
}

func narrow(s isa.Set) {
	s.Function("narrow", "func(dst []float32, src []float64)")
	dst, src := isa.Base("dst"), isa.Base("src")
	isa.Loop("step", isa.Len("src"), s.Lanes, func() {
		v := s.Load(Mem{Base: src})
		if s == isa.AVX512 {
			VCVTPD2PS(v, v.AsY())
		} else {
			VCVTPD2PSY(v, v.AsX())
		}
		VMOVUPS(half(s, v), Mem{Base: dst})
		isa.Advance(s.Lanes/2, dst)
		isa.Advance(s.Lanes, src)
	})
	isa.Return()
}

// bothWays takes a strip with as many rows as a vector has lanes.
func bothWays(s isa.Set) {
	s.Function("bothWays", "func(n int, t, u, tu, v, tv *float64, ahead *byte)")
	t, tRow, u, tu := isa.Word("t"), isa.Bytes("n"), isa.Word("u"), isa.Word("tu")
	v, ahead, sums := isa.Word("v"), isa.Word("ahead"), s.Zeros(s.Lanes)
	three, lower := GP64(), GP64()
	LEAQ(Mem{Base: tRow, Index: tRow, Scale: 2}, three)
	LEAQ(Mem{Base: t, Index: tRow, Scale: 4}, lower)
	var rows []Mem
	for _, base := range []reg.Register{t, lower} {
		first := Mem{Base: base}
		rows = append(rows, first, first.Idx(tRow, 1), first.Idx(tRow, 2), first.Idx(three, 1))
	}
	factors := make([]reg.VecVirtual, s.Lanes)
	for i := range factors {
		factors[i] = s.Broadcast(Mem{Base: v, Disp: 8 * i})
	}
	tv := isa.Word("tv")
	isa.Loop("step", isa.Word("n"), s.Lanes, func() {
		PREFETCHT1(Mem{Base: ahead})
		along, down := s.Load(Mem{Base: u}), [2]reg.VecVirtual{s.Load(Mem{Base: tv}), s.Zeros(1)[0]}
		for i, sum := range sums {
			entries := s.Load(rows[i])
			VFMADD231PD(entries, along, sum)
			VFMADD231PD(entries, factors[i], down[i%2])
		}
		VADDPD(down[0], down[1], down[0])
		VMOVUPD(down[0], Mem{Base: tv})
		isa.Advance(s.Lanes, t, lower, u, tv, ahead)
	})
	// Each round halves the registers, until lane i of the last holds the total of sums[i].
	for first := true; len(sums) > 1; first = false {
		var halved []reg.VecVirtual
		for i := 0; i < len(sums); i += 2 {
			even, odd := s.Vector(), s.Vector()
			switch {
			case first:
				VUNPCKLPD(sums[i+1], sums[i], even)
				VUNPCKHPD(sums[i+1], sums[i], odd)
			case s == isa.AVX512:
				VSHUFF64X2(U8(0x88), sums[i+1], sums[i], even)
				VSHUFF64X2(U8(0xdd), sums[i+1], sums[i], odd)
			default:
				VPERM2F128(U8(0x20), sums[i+1], sums[i], even)
				VPERM2F128(U8(0x31), sums[i+1], sums[i], odd)
			}
			VADDPD(odd, even, even)
			halved = append(halved, even)
		}
		sums = halved
	}
	VADDPD(Mem{Base: tu}, sums[0], sums[0])
	VMOVUPD(sums[0], Mem{Base: tu})
	isa.Return()
}
