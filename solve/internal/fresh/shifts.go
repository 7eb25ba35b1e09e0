package fresh

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// shifts are a few ridges μⱼ whose fits give those at every other. With as many eigenvalues tⱼ, the
// combination of the 1/(s + μⱼ) that equals 1/(s + μ) at each s = tⱼ has the relative error
//
//	r(s)/r(−μ),   r(x) = Π (x − tⱼ)/(x + μⱼ)
//
// That falls geometrically: about twenty shifts serve four decades of eigenvalues.
type shifts struct{ mu, t []float64 }

// chooseShifts adds, in turn, the eigenvalue and the ridge from least up that have the largest error so far.
// If squares, the bound holds for 1/(s + μ)² too, which held-out points need: their kernel rows lie along the top modes.
func chooseShifts(eigenvalues []float64, least, tolerance float64, squares bool) (c shifts) {
	smallest := eigenvalues[len(eigenvalues)-1]
	// The range starts a little lower, since a derivative is least accurate at its end.
	ridges := floats.LogSpan(make([]float64, 2000), 0.75*(least+smallest), 1e3*(least+eigenvalues[0]))
	floats.AddConst(-smallest, ridges)
	atMode, atRidge := slices.Repeat([]float64{1}, len(eigenvalues)), slices.Repeat([]float64{1}, len(ridges))
	for i := 0; squares && i < len(atMode); i++ {
		atMode[i] = 4 * (eigenvalues[i] + least) / (smallest + least)
	}
	for {
		i, j := floats.MaxIdx(atMode), floats.MaxIdx(atRidge)
		if !(atMode[i]*atRidge[j] > tolerance) {
			return c
		}
		t, mu := eigenvalues[i], ridges[j]
		c.t, c.mu = append(c.t, t), append(c.mu, mu)
		for i, s := range eigenvalues {
			atMode[i] *= math.Abs(s-t) / (s + mu)
		}
		for j, ridge := range ridges {
			atRidge[j] *= math.Abs(ridge-mu) / (ridge + t)
		}
	}
}

// weigh sets the weights of the (K + μⱼI)⁻¹ in G and in G², where G = unit·(K + μI)⁻¹. The second are a
// derivative of the first in μ, which a small imaginary step takes without cancellation.
func (c shifts) weigh(first, second []float64, mu, unit float64) {
	step := 0x1p-60 * (mu + slices.Min(c.t))
	z := complex(mu, step)
	for j, own := range c.mu {
		w := complex(unit, 0) / (z + complex(c.t[j], 0)) * complex(own+c.t[j], 0)
		for k, other := range c.mu {
			if k != j {
				w *= (z - complex(other, 0)) / (z + complex(c.t[k], 0)) * complex((own+c.t[k])/(own-other), 0)
			}
		}
		first[j], second[j] = real(w), -imag(w)*(unit/step)
	}
}
