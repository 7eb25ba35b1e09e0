package replica

import (
	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/schemas"
)

// Overlaps returns the overlap matrix O of the top modes, which here is diagonal,
// and the offset (1 − γ′)/(1 − γ) in O′ = O − offset·I.
func (m Modes) Overlaps(top int, at schemas.Setting) (overlap dense.Matrix, offset float64) {
	overlap = dense.New(top, top)
	for i := range top {
		overlap.Set(i, i, entryOr1(m.Overlap, i))
	}
	p := m.Predict(at)
	if p.Gamma == p.GammaPrime {
		return overlap, 1
	}
	return overlap, 1 + (p.Gamma-p.GammaPrime)/p.slack
}

// Overlaps is [Modes.Overlaps] under any test measure: O = φᵀ diag(q) φ.
func (p Pool) Overlaps(top int, at schemas.Setting) (overlap dense.Matrix, offset float64) {
	overlap, offset = p.modes.Overlaps(top, at)
	phi := p.vector.View(0, 0, top, p.vector.Cols)
	weighted := phi.Clone()
	parallel.Rows(top, phi.Cols, func(mode int) { floats.Mul(weighted.Row(mode), p.weight) })
	dense.MulLower(overlap, 1, weighted, phi.T(), 0)
	dense.MirrorLower(overlap)
	return overlap, offset
}
