// Package isa describes the x86 vector instruction sets, so that one generator
// writes a routine for each.
package isa

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Set is an instruction set.
type Set struct {
	Name  string
	Lanes int // doubles in a vector
	Rows  int // rows of three vectors that fit in the registers with room to work
}

// The instruction sets.
var (
	AVX2   = Set{Name: "AVX2", Lanes: 4, Rows: 4}
	AVX512 = Set{Name: "AVX512", Lanes: 8, Rows: 8}
)

// Generate writes the file that holds the routines, each for every set.
func Generate(routines ...func(Set)) {
	build.ConstraintExpr("!purego")
	for _, routine := range routines {
		routine(AVX2)
		routine(AVX512)
	}
	build.Generate()
}

// Function starts the routine with the given name and this set's suffix.
func (s Set) Function(name, signature string) {
	build.TEXT(name+s.Name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

// Return ends a routine.
func Return() {
	build.VZEROUPPER()
	build.RET()
}

// Vector returns a new vector register.
func (s Set) Vector() reg.VecVirtual {
	if s == AVX512 {
		return build.ZMM()
	}
	return build.YMM()
}

// Zeros returns n new registers of zeros.
func (s Set) Zeros(n int) []reg.VecVirtual {
	out := make([]reg.VecVirtual, n)
	for i := range out {
		out[i] = s.Vector()
		build.VXORPD(out[i], out[i], out[i])
	}
	return out
}

// Load returns a new register that holds the vector at m.
func (s Set) Load(m operand.Mem) reg.VecVirtual {
	v := s.Vector()
	build.VMOVUPD(m, v)
	return v
}

// Broadcast returns a new register with the double at m in every lane.
func (s Set) Broadcast(m operand.Op) reg.VecVirtual {
	v := s.Vector()
	build.VBROADCASTSD(m, v)
	return v
}

// At addresses the i-th vector from base.
func (s Set) At(base reg.Register, i int) operand.Mem {
	return operand.Mem{Base: base, Disp: 8 * s.Lanes * i}
}

// Fold combines the lanes of v with op, such as VADDPD, into the first lane of
// the register returned. It overwrites v.
func (s Set) Fold(v reg.VecVirtual, op func(...operand.Op)) reg.Register {
	t := s.Vector()
	if s == AVX512 {
		build.VEXTRACTF64X4(operand.U8(1), v, t.AsY())
		op(t.AsY(), v.AsY(), v.AsY())
	}
	build.VEXTRACTF128(operand.U8(1), v.AsY(), t.AsX())
	op(t.AsX(), v.AsX(), v.AsX())
	build.VUNPCKHPD(v.AsX(), v.AsX(), t.AsX())
	op(t.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// Word loads an integer or pointer parameter.
func Word(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// Bytes loads a parameter that counts doubles, as bytes.
func Bytes(name string) reg.Register {
	r := Word(name)
	build.SHLQ(operand.U8(3), r)
	return r
}

// Base loads the address of a slice parameter.
func Base(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

// Len loads the length of a slice parameter.
func Len(name string) reg.Register { return build.Load(build.Param(name).Len(), build.GP64()) }

// Scalar addresses a float64 parameter.
func Scalar(name string) operand.Mem {
	param, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return param.Addr
}

// Copy returns a new register with the value of r.
func Copy(r reg.Register) reg.Register {
	out := build.GP64()
	build.MOVQ(r, out)
	return out
}

// Advance moves each pointer on by a number of doubles.
func Advance(doubles int, pointers ...reg.Register) {
	for _, p := range pointers {
		build.ADDQ(operand.U32(8*doubles), p)
	}
}

// Loop repeats body, taking step from count each time, while count ≥ step.
func Loop(label string, count reg.Register, step int, body func()) {
	build.CMPQ(count, operand.U8(step))
	build.JL(operand.LabelRef(label + "Done"))
	build.Label(label)
	body()
	build.SUBQ(operand.U8(step), count)
	build.CMPQ(count, operand.U8(step))
	build.JGE(operand.LabelRef(label))
	build.Label(label + "Done")
}
