// Command single writes the routines of large fits: a product tile in single precision,
// the conversions between the precisions, and the product of a strip with both of its sides.
package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

func main() {
	isa.Generate(tile, widen, narrow, extremes, quantise, restore, double.bothWays, single.bothWays)
}

// panel is the number of points in a packed panel: simd.PanelWidth.
const panel = 48

// half returns the part of a register that holds as many singles as the whole holds doubles.
func half(s isa.Set, v reg.VecVirtual) reg.Register {
	if s == isa.AVX512 {
		return v.AsY()
	}
	return v.AsX()
}

// upperHalf returns a new register with the other part.
func upperHalf(s isa.Set, v reg.VecVirtual) reg.Register {
	upper := half(s, s.Vector())
	if s == isa.AVX512 {
		VEXTRACTF64X4(U8(1), v, upper)
	} else {
		VEXTRACTF128(U8(1), v, upper)
	}
	return upper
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
			VCVTPS2PD(upperHalf(s, sum), sum)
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
		PREFETCHT0(Mem{Base: src, Disp: 4096})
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

func extremes(s isa.Set) {
	s.Function("extremes", "func(x []float64) (least, most float64)")
	x := isa.Base("x")
	least, most := s.Load(Mem{Base: x}), s.Load(Mem{Base: x})
	isa.Loop("step", isa.Len("x"), s.Lanes, func() {
		VMINPD(Mem{Base: x}, least, least)
		VMAXPD(Mem{Base: x}, most, most)
		isa.Advance(s.Lanes, x)
	})
	Store(s.Fold(least, VMINPD), Return("least"))
	Store(s.Fold(most, VMAXPD), Return("most"))
	isa.Return()
}

func quantise(s isa.Set) {
	s.Function("quantise", "func(dst []uint16, src []float64, least, scale float64)")
	dst, src, least, scale := isa.Base("dst"), isa.Base("src"), s.Broadcast(isa.Scalar("least")), s.Broadcast(isa.Scalar("scale"))
	isa.Loop("step", isa.Len("src"), s.Lanes, func() {
		v := s.Load(Mem{Base: src})
		VSUBPD(least, v, v)
		VMULPD(scale, v, v)
		if s == isa.AVX512 {
			VCVTPD2DQ(v, v.AsY())
			VPMOVDW(v.AsY(), Mem{Base: dst})
		} else {
			VCVTPD2DQY(v, v.AsX())
			VPACKUSDW(v.AsX(), v.AsX(), v.AsX())
			VMOVQ(v.AsX(), Mem{Base: dst})
		}
		isa.Advance(s.Lanes/4, dst)
		isa.Advance(s.Lanes, src)
	})
	isa.Return()
}

func restore(s isa.Set) {
	s.Function("restore", "func(dst []float32, src []uint16, least, step float32)")
	dst, src, least, step := isa.Base("dst"), isa.Base("src"), s.Vector(), s.Vector()
	VBROADCASTSS(isa.Scalar("least"), least)
	VBROADCASTSS(isa.Scalar("step"), step)
	isa.Loop("next", isa.Len("src"), 2*s.Lanes, func() {
		v := s.Vector()
		PREFETCHT0(Mem{Base: src, Disp: 4096})
		VPMOVZXWD(Mem{Base: src}, v)
		VCVTDQ2PS(v, v)
		VFMADD213PS(least, step, v)
		VMOVUPS(v, Mem{Base: dst})
		isa.Advance(s.Lanes, dst)
		isa.Advance(s.Lanes/2, src)
	})
	isa.Return()
}

// precision is the instructions for one type of number.
type precision struct {
	name, goType           string
	bytes                  int
	broadcast, mulAdd, add func(...Op)
}

var (
	double = precision{"Double", "float64", 8, VBROADCASTSD, VFMADD231PD, VADDPD}
	single = precision{"Single", "float32", 4, VBROADCASTSS, VFMADD231PS, VADDPS}
)

// bothWays takes a strip of s.Lanes rows, each of so many bytes.
func (p precision) bothWays(s isa.Set) {
	s.Function("bothWays"+p.name, "func(bytes int, t, u, tu, v, tv, ahead *"+p.goType+")")
	t, tRow, u, tu := isa.Word("t"), isa.Word("bytes"), isa.Word("u"), isa.Word("tu")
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
		factors[i] = s.Vector()
		p.broadcast(Mem{Base: v, Disp: p.bytes * i}, factors[i])
	}
	tv := isa.Word("tv")
	isa.Loop("step", isa.Copy(tRow), 8*s.Lanes, func() {
		PREFETCHT1(Mem{Base: ahead})
		along, down := s.Load(Mem{Base: u}), s.Zeros(1)[0]
		for i, sum := range sums {
			entries := s.Load(rows[i])
			p.mulAdd(entries, along, sum)
			p.mulAdd(entries, factors[i], down)
		}
		p.add(Mem{Base: tv}, down, down)
		VMOVUPD(down, Mem{Base: tv})
		isa.Advance(s.Lanes, t, lower, u, tv, ahead)
	})
	totals := p.totals(s, sums)
	p.add(Mem{Base: tu}, totals, totals)
	VMOVUPD(totals, Mem{Base: tu})
	isa.Return()
}

// totals returns a register whose lane i is the sum of the lanes of sums[i]. Each round halves the registers.
func (p precision) totals(s isa.Set, sums []reg.VecVirtual) reg.Register {
	for round := 0; len(sums) > 1; round++ {
		var halved []reg.VecVirtual
		for i := 0; i < len(sums); i += 2 {
			a, b, even, odd := sums[i], sums[i+1], s.Vector(), s.Vector()
			switch within := p.bytes<<round < 16; { // 128 bits
			case within && p.bytes == 4:
				VSHUFPS(U8(0x88), b, a, even)
				VSHUFPS(U8(0xdd), b, a, odd)
			case within:
				VUNPCKLPD(b, a, even)
				VUNPCKHPD(b, a, odd)
			case s == isa.AVX512:
				VSHUFF64X2(U8(0x88), b, a, even)
				VSHUFF64X2(U8(0xdd), b, a, odd)
			default:
				VPERM2F128(U8(0x20), b, a, even)
				VPERM2F128(U8(0x31), b, a, odd)
			}
			p.add(odd, even, even)
			halved = append(halved, even)
		}
		sums = halved
	}
	if p.bytes == 8 {
		return sums[0]
	}
	if s == isa.AVX512 { // each total is in two parts, which go to the two halves
		VSHUFF64X2(U8(0xd8), sums[0], sums[0], sums[0])
	}
	upper := upperHalf(s, sums[0])
	p.add(half(s, sums[0]), upper, upper)
	return upper
}
