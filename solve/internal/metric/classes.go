package metric

import (
	"cmp"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/simd"
)

// Classify fills dst with the class that f gives to each point, and returns it. That is the largest
// of several outputs, or 1 where a single output is positive and 0 elsewhere. Best is scratch of dst's length.
func Classify(dst, best []float64, f dense.Matrix) []float64 {
	clear(dst)
	if f.Rows == 1 {
		clear(best)
		simd.Overtake(best, dst, f.Row(0), 1)
		return dst
	}
	copy(best, f.Row(0))
	for c := 1; c < f.Rows; c++ {
		simd.Overtake(best, dst, f.Row(c), float64(c))
	}
	return dst
}

func (s Scorer) classCount() int { return max(2, s.y.Rows) }

// meanOverClasses returns the mean, over the classes that are present, of each one's mean first term.
// In AUC a point also has an influence as a negative of the other classes (DeLong et al. 1988).
func (s Scorer) meanOverClasses(terms dense.Matrix, p sample) float64 {
	shares, losses := make([]float64, s.classCount()), make([]float64, s.classCount())
	for k, i := range p.points {
		shares[int(s.classes[i])] += p.weights[k]
		losses[int(s.classes[i])] += p.weights[k] * terms.At(0, i)
	}
	var present, sum, asNegative float64
	for c, share := range shares {
		if share > 0 {
			losses[c] /= share
			present, sum, asNegative = present+1, sum+losses[c], asNegative+losses[c]/(1-share)
		}
	}
	if s.metric == AUC && present < 2 {
		return math.NaN()
	}
	for k, i := range p.points {
		if c := int(s.classes[i]); p.influence != nil && shares[c] > 0 {
			own := (terms.At(0, i) - losses[c]) / shares[c]
			if s.metric == AUC {
				own += terms.At(1, i) - (asNegative - losses[c]/(1-shares[c]))
			}
			p.influence[i] += p.weights[k] * own / present
		}
	}
	return sum / present
}

// fillRanks sets AUC's terms on one part. The first is the share of the other classes' weight that outranks a point in its
// own class. The second sums, over the other classes, the share of each that the point outranks, over the weight of its negatives.
func (s Scorer) fillRanks(terms, f dense.Matrix, part []int) {
	type ranked struct {
		output float64
		point  int
	}
	order := make([]ranked, len(part))
	for c := range s.classCount() {
		outputs, sign := f.Row(min(c, f.Rows-1)), 1.0
		if f.Rows == 1 && c == 0 {
			sign = -1
		}
		// weigh returns the weight of some points that are in the class, and of those that are not.
		weigh := func(points []ranked) (positive, negative float64) {
			for _, r := range points {
				if int(s.classes[r.point]) == c {
					positive += s.weights[r.point]
				} else {
					negative += s.weights[r.point]
				}
			}
			return positive, negative
		}
		for k, i := range part {
			order[k] = ranked{sign * outputs[i], i}
		}
		positives, negatives := weigh(order)
		if positives == 0 || negatives == 0 {
			continue
		}
		slices.SortFunc(order, func(a, b ranked) int { return cmp.Compare(a.output, b.output) })
		var positivesBelow, negativesBelow float64
		for first, end := 0, 1; first < len(order); first, end = end, end+1 {
			for end < len(order) && order[end].output == order[first].output { // a tie counts half
				end++
			}
			positive, negative := weigh(order[first:end])
			for _, r := range order[first:end] {
				if int(s.classes[r.point]) == c {
					terms.Set(0, r.point, max(0, 1-(negativesBelow+negative/2)/negatives))
				} else {
					terms.Row(1)[r.point] += (positivesBelow + positive/2) / positives / negatives
				}
			}
			positivesBelow, negativesBelow = positivesBelow+positive, negativesBelow+negative
		}
	}
}
