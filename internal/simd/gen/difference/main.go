// Command difference writes the tiles that sum |a − b| or (a − b)² where a product's sum ab.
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
			tile(s, "absolute", width, absolute)
			tile(s, "squared", width, squared)
		}
	})
}

// accumulator adds a function of the difference, which it may overwrite, to the sum.
type accumulator func(difference, sum reg.VecVirtual)

func squared(isa.Set) accumulator {
	return func(difference, sum reg.VecVirtual) { VFMADD231PD(difference, difference, sum) }
}

// absolute adds by multiplying by 1, which leaves the adders free to subtract.
func absolute(s isa.Set) accumulator {
	magnitude, one := everywhere(s, 1<<63-1), everywhere(s, 1023<<52)
	return func(difference, sum reg.VecVirtual) {
		VANDPD(magnitude, difference, difference)
		VFMADD231PD(one, difference, sum)
	}
}

func everywhere(s isa.Set, bits uint64) reg.VecVirtual {
	word, v := GP64(), s.Vector()
	MOVQ(U64(bits), word)
	VMOVQ(word, v.AsX())
	VBROADCASTSD(v.AsX(), v)
	return v
}

func tile(s isa.Set, name string, width int, prepare func(isa.Set) accumulator) {
	s.Function(fmt.Sprint(name, width),
		"func(k int, a *float64, aRow, aStep, aNext int, b *float64, bStep int, c *float64, cRow int, alpha, beta float64)")
	sums, add := s.Zeros(s.Rows*width), prepare(s)
	eachOfC := func(do func(m Mem, sum reg.VecVirtual)) {
		c, cRow := isa.Word("c"), isa.Bytes("cRow")
		for i, sum := range sums {
			if do(s.At(c, i%width), sum); i%width == width-1 {
				ADDQ(cRow, c)
			}
		}
	}
	eachOfC(func(m Mem, _ reg.VecVirtual) { PREFETCHT0(m) })

	k, a, b := isa.Word("k"), isa.Word("a"), isa.Word("b")
	aRow, aStep, bStep := isa.Bytes("aRow"), isa.Bytes("aStep"), isa.Bytes("bStep")
	isa.Loop("step", k, 1, func() {
		row := make([]Op, width)
		for j := range row {
			if row[j] = s.At(b, j); s == isa.AVX512 { // AVX2 has no registers to spare
				row[j] = s.Load(s.At(b, j))
			}
		}
		down := isa.Copy(a)
		for i := range s.Rows {
			entry := s.Broadcast(Mem{Base: down})
			ADDQ(aRow, down)
			for j, other := range row {
				difference := s.Vector()
				VSUBPD(other, entry, difference)
				add(difference, sums[i*width+j])
			}
		}
		ADDQ(aStep, a)
		ADDQ(bStep, b)
	})

	beta := GP64()
	MOVQ(isa.Scalar("beta"), beta)
	TESTQ(beta, beta)
	JEQ(LabelRef("store"))
	eachOfC(func(m Mem, sum reg.VecVirtual) { VADDPD(m, sum, sum) })
	Label("store")
	eachOfC(func(m Mem, sum reg.VecVirtual) { VMOVUPD(sum, m) })
	isa.Return()
}
