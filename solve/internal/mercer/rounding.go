package mercer

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
)

const epsilon, singleEpsilon = 0x1p-52, 0x1p-23

// ZeroRounding sets to zero the eigenvalues, given largest first, that rounding
// alone could have made: left in, they are learned as if they were real. It
// refuses a more negative one, which no kernel has. Single says that the matrix
// was made in single precision.
//
// The level is M·ε·η_max. In single precision that would swallow real modes, so
// there it only bounds the negative ones, and the level is what rounding the
// entries can do, ε‖η‖, or twice the noise that the most negative one shows.
func ZeroRounding(eta []float64, single bool) error {
	largest, smallest := max(eta[0], 0), eta[len(eta)-1]
	size := float64(max(len(eta), 32)) // a small matrix still has a few roundings in each entry
	level := size * epsilon * largest
	allowed := level
	if single {
		allowed = size * singleEpsilon * largest
		level = max(level, singleEpsilon*floats.Norm(eta, 2), -2*smallest)
	}
	if smallest < -allowed {
		return IndefiniteError{Smallest: smallest, Largest: eta[0]}
	}
	for i, v := range eta {
		if v <= level {
			eta[i] = 0
		}
	}
	return nil
}

// IndefiniteError reports a matrix that is not positive semidefinite.
type IndefiniteError struct{ Smallest, Largest float64 }

func (e IndefiniteError) Error() string {
	return fmt.Sprintf("the matrix is not positive semidefinite, so it is no kernel's: it has the eigenvalue %.6g, and its largest is %.6g; "+
		"check how it was made, and if that was in single precision, store it as float32", e.Smallest, e.Largest)
}
