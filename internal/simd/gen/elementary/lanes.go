package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/krr-toolkit/krr/internal/simd/gen/isa"
)

// lanes writes arithmetic on one vector of each of a routine's slices.
type lanes struct {
	isa.Set
	slices []reg.Register
	// present masks the lanes of the last, partial vector. It is nil for a whole one.
	present reg.Register
}

// each runs body over the named slices, as far as the first one reaches.
func each(s isa.Set, names []string, body func(lanes)) {
	l, n := lanes{Set: s}, isa.Len(names[0])
	for _, name := range names {
		l.slices = append(l.slices, isa.Base(name))
	}
	isa.Loop("whole", n, s.Lanes, func() {
		body(l)
		isa.Advance(s.Lanes, l.slices...)
	})
	TESTQ(n, n)
	JZ(LabelRef("done"))
	left := s.Vector()
	VMOVQ(n, left.AsX())
	VCVTDQ2PD(left.AsX(), left.AsX())
	l.present = l.less(l.Load(table("lane", 0, 1, 2, 3, 4, 5, 6, 7)), s.Broadcast(left.AsX()))
	body(l)
	Label("done")
}

func (l lanes) load(slice int) reg.VecVirtual {
	v, at := l.Vector(), Mem{Base: l.slices[slice]}
	switch {
	case l.present == nil:
		VMOVUPD(at, v)
	case l.Set == isa.AVX512:
		VMOVUPD_Z(at, l.present, v)
	default:
		VMASKMOVPD(at, l.present, v)
	}
	return v
}

func (l lanes) store(slice int, v reg.VecVirtual) {
	at := Mem{Base: l.slices[slice]}
	switch {
	case l.present == nil:
		VMOVUPD(v, at)
	case l.Set == isa.AVX512:
		VMOVUPD(v, l.present, at)
	default:
		VMASKMOVPD(v, l.present, at)
	}
}

// apply returns a new register that holds a op b.
func (l lanes) apply(op func(...Op), a reg.VecVirtual, b Op) reg.VecVirtual {
	out := l.Vector()
	op(b, a, out)
	return out
}

// mulAdd returns a new register that holds a·b + c.
func (l lanes) mulAdd(a reg.VecVirtual, b, c Op) reg.VecVirtual {
	out := l.Vector()
	VMOVUPD(c, out)
	VFMADD231PD(b, a, out)
	return out
}

func (l lanes) abs(x reg.VecVirtual) reg.VecVirtual {
	return l.apply(VANDPD, x, constant(math.Float64frombits(1<<63-1)))
}

func (l lanes) polynomial(coefficients []float64, x reg.VecVirtual) reg.VecVirtual {
	last := len(coefficients) - 1
	sum := l.Load(constant(coefficients[last]))
	for _, c := range slices.Backward(coefficients[:last]) {
		VFMADD213PD(constant(c), x, sum)
	}
	return sum
}

// less returns the mask of the lanes where a < b.
func (l lanes) less(a reg.VecVirtual, b Op) reg.Register {
	var mask reg.Register = l.Vector()
	if l.Set == isa.AVX512 {
		mask = K()
	}
	VCMPPD(U8(1), b, a, mask)
	return mask
}

// choose returns a new register with yes in the mask's lanes and no in the others.
func (l lanes) choose(mask reg.Register, yes Op, no reg.VecVirtual) reg.VecVirtual {
	out := l.Vector()
	if l.Set == isa.AVX512 {
		VBLENDMPD(yes, no, mask, out)
	} else {
		VBLENDVPD(mask, yes, no, out)
	}
	return out
}

// constant addresses the widest vector of one value.
func constant(v float64) Mem {
	return table(fmt.Sprintf("all%016x", math.Float64bits(v)), slices.Repeat([]float64{v}, isa.AVX512.Lanes)...)
}

var tables = map[string]Mem{}

func table(name string, values ...float64) Mem {
	if _, written := tables[name]; !written {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i, v := range values {
			DATA(8*i, U64(math.Float64bits(v)))
		}
	}
	return tables[name]
}
