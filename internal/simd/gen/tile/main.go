// Command tile writes the matrix-product tiles.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

func main() {
	isa.Generate(func(s isa.Set) {
		for width := 1; width <= 3; width++ {
			tile(s, double, width)
			tile(s, paired, width)
		}
	}, substitute)
}

// precision is a tile's arithmetic: on doubles, or on the pairs of singles in their place.
type precision struct {
	name          string
	single        bool
	multiply, add func(...Op)
}

var (
	double = precision{"tile", false, VMULPD, VFMADD231PD}
	paired = precision{"pairedTile", true, VMULPS, VFMADD231PS}
)

// entry returns a new register with the entry of a at m in every lane.
func (p precision) entry(s isa.Set, m Op) reg.VecVirtual {
	if !p.single {
		return s.Broadcast(m)
	}
	v := s.Vector()
	VBROADCASTSS(m, v)
	return v
}

// scalar is entry for a float64 parameter.
func (p precision) scalar(s isa.Set, name string) reg.VecVirtual {
	if !p.single {
		return s.Broadcast(isa.Scalar(name))
	}
	v := s.Zeros(1)[0]
	VCVTSD2SS(isa.Scalar(name), v.AsX(), v.AsX())
	VBROADCASTSS(v.AsX(), v)
	return v
}

// flush has singles too small to be normal, which are slow, count as zero until restore.
func (p precision) flush() (restore func()) {
	if !p.single {
		return func() {}
	}
	const subnormalsAreZero = 0x8040
	saved := AllocLocal(8)
	VSTMXCSR(saved)
	VSTMXCSR(saved.Offset(4))
	ORL(U32(subnormalsAreZero), saved.Offset(4))
	VLDMXCSR(saved.Offset(4))
	return func() { VLDMXCSR(saved) }
}

// tile writes the routine for s.Rows rows of width vectors.
func tile(s isa.Set, p precision, width int) {
	s.Function(fmt.Sprint(p.name, width),
		"func(k int, a *float64, aRow, aStep, aNext int, b *float64, bStep int, c *float64, cRow int, alpha, beta float64)")
	restore := p.flush()
	c, cRow := isa.Word("c"), isa.Bytes("cRow")
	sums := make([][]reg.VecVirtual, s.Rows)
	ahead := isa.Copy(c)
	for i := range sums {
		sums[i] = s.Zeros(width)
		for offset := 0; offset < 8*s.Lanes*width; offset += 64 {
			PREFETCHT0(Mem{Base: ahead, Disp: offset})
		}
		PREFETCHT0(s.At(ahead, width).Offset(-8))
		ADDQ(cRow, ahead)
	}
	accumulate(s, p, sums)

	alpha, beta := p.scalar(s, "alpha"), p.scalar(s, "beta")
	store := func(add bool) {
		for _, row := range sums {
			for j, sum := range row {
				p.multiply(alpha, sum, sum)
				if add {
					p.add(s.At(c, j), beta, sum)
				}
				VMOVUPD(sum, s.At(c, j))
			}
			ADDQ(cRow, c)
		}
		restore()
		isa.Return()
	}
	bits := GP64()
	MOVQ(isa.Scalar("beta"), bits)
	SHLQ(U8(1), bits) // drops the sign
	JZ(LabelRef("overwrite"))
	store(true)
	Label("overwrite")
	store(false)
}

// accumulate adds the k outer products of a column of a and a row of b.
func accumulate(s isa.Set, p precision, sums [][]reg.VecVirtual) {
	k, a, b := isa.Word("k"), isa.Word("a"), isa.Word("b")
	aRow, aStep, bStep := isa.Bytes("aRow"), isa.Bytes("aStep"), isa.Bytes("bStep")
	multiple := func(of reg.Register, scale uint8) reg.Register {
		r := GP64()
		LEAQ(Mem{Base: of, Index: aRow, Scale: scale}, r)
		return r
	}
	three, five := multiple(aRow, 2), multiple(aRow, 4)
	seven := multiple(five, 2)
	column := []Mem{
		{Base: a}, Mem{Base: a}.Idx(aRow, 1), Mem{Base: a}.Idx(aRow, 2), Mem{Base: a}.Idx(three, 1),
		Mem{Base: a}.Idx(aRow, 4), Mem{Base: a}.Idx(five, 1), Mem{Base: a}.Idx(three, 2), Mem{Base: a}.Idx(seven, 1),
	}
	next := isa.Bytes("aNext")
	ADDQ(a, next)
	step := func() {
		row := make([]reg.VecVirtual, len(sums[0]))
		for j := range row {
			row[j] = s.Load(s.At(b, j))
		}
		for i := range sums {
			entry := p.entry(s, column[i])
			for j := range row {
				p.add(row[j], entry, sums[i][j])
			}
		}
		ADDQ(aStep, a)
		ADDQ(bStep, b)
	}
	isa.Loop("many", k, s.Rows, func() {
		for _, m := range column[:s.Rows] {
			m.Base = next
			PREFETCHT1(m)
			ADDQ(aStep, next)
			step()
		}
	})
	isa.Loop("one", k, 1, step)
}

// substitute writes forward substitution on a tile that stays in registers.
func substitute(s isa.Set) {
	s.Function("substitute", "func(l *float64, lRow, lStep int, x *float64)")
	l, lRow, lStep, x := isa.Word("l"), isa.Bytes("lRow"), isa.Bytes("lStep"), isa.Word("x")
	rows := make([][3]reg.VecVirtual, s.Rows)
	for i := range rows {
		for v := range rows[i] {
			rows[i][v] = s.Load(s.At(x, 3*i+v))
		}
		entry := isa.Copy(l)
		for j := range i {
			factor := s.Broadcast(Mem{Base: entry})
			for v, sum := range rows[i] {
				VFNMADD231PD(rows[j][v], factor, sum)
			}
			ADDQ(lStep, entry)
		}
		pivot := s.Broadcast(Mem{Base: entry})
		for v, sum := range rows[i] {
			VDIVPD(pivot, sum, sum)
			VMOVUPD(sum, s.At(x, 3*i+v))
		}
		ADDQ(lRow, l)
	}
	isa.Return()
}
