package ingest

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
	"github.com/krr-toolkit/krr/schemas"
)

// Near copies are a few rows that lie far closer to each other than to any other. Random projection trees
// (Dasgupta and Freund, 2008) put them in one small leaf, in which all pairs are compared, so the time grows as n log n.
const (
	nearRatio = 0.1 // of the distance among near copies to that of the next row
	leafRows  = 96
	nearTrees = 6
	// One region of about regionRows is searched first, and shows whether there is anything to find.
	regionRows   = 512
	mostNearRows = 500_000
)

// nearScratchRows returns how many of n rows nearCopies may hold again: a region, and a leaf on each thread.
func nearScratchRows(n int) int { return min(n, 2*regionRows) + min(n, leafRows*runtime.GOMAXPROCS(0)) }

// nearCopies groups the rows of x that are near copies, or returns nil if there are hardly more than chance gives.
func nearCopies(ctx context.Context, x dense.Matrix, blocks []block) (partition, error) {
	if x.Rows < 20 || x.Rows > mostNearRows {
		return nil, nil
	}
	random := rand.New(rand.NewPCG(0, 1))
	region := []int32(singletons(x.Rows))
	// A few columns part the rows with a fraction of the reading, unless they hardly vary.
	width := min(x.Cols, 4)
	few := x.View(0, (x.Cols-width)/2, x.Rows, width).Clone()
	for len(region) > 2*regionRows {
		low, high := split(few, region, random)
		if lopsided(low, high) {
			low, high = halve(x, region, random)
		}
		region = [][]int32{low, high}[random.IntN(2)]
	}
	// In d dimensions chance gives a ratio below t with probability about tᵈ, so no more often than one from t to 2t.
	sample := dense.New(len(region), x.Cols)
	for i, row := range region {
		copy(sample.Row(i), x.Row(int(row)))
	}
	near, next := countNear(sample, random)
	if near < 4 || 100*near < len(region) || near < 3*next+2*int(math.Sqrt(float64(near))) {
		return nil, nil
	}
	// Rows that are close only for sharing a few categories are as close when each column is shuffled on its own.
	if shuffleColumns(sample, blocks, random); x.Cols > 1 {
		if byChance, _ := countNear(sample, random); 3*byChance >= near {
			return nil, nil
		}
	}
	groups := singletons(x.Rows)
	var lock sync.Mutex
	for range nearTrees {
		all := leaves(x, singletons(x.Rows), random)
		if err := parallel.Try(ctx, len(all), func(i int) error {
			nearest(x, all[i], func(row int32, ratio float64, others []int32) {
				lock.Lock()
				defer lock.Unlock()
				for _, other := range others {
					if ratio < nearRatio {
						groups.join(row, other)
					}
				}
			})
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

// countNear counts the rows that have near copies, and those that would have at twice the ratio.
func countNear(x dense.Matrix, random *rand.Rand) (near, next int) {
	for _, leaf := range leaves(x, singletons(x.Rows), random) {
		nearest(x, leaf, func(_ int32, ratio float64, _ []int32) {
			if ratio < nearRatio {
				near++
			} else {
				next++
			}
		})
	}
	return near, next
}

func shuffleColumns(x dense.Matrix, blocks []block, random *rand.Rand) {
	for _, k := range blocks {
		var order []int
		for j := k.at; j < k.at+k.Width; j++ {
			if order == nil || k.Coding != schemas.CodingOneHot {
				order = random.Perm(x.Rows)
			}
			dense.Copy(x.View(0, j, x.Rows, 1), x.Take(order, []int{j}))
		}
	}
}

// halve splits some rows of x, by their order if most are the same.
func halve(x dense.Matrix, rows []int32, random *rand.Rand) (low, high []int32) {
	if low, high = split(x, rows, random); lopsided(low, high) {
		return rows[:len(rows)/2], rows[len(rows)/2:]
	}
	return low, high
}

func lopsided(low, high []int32) bool { return 10*min(len(low), len(high)) < len(low)+len(high) }

// split reorders some rows of x, and parts them by a random plane near their median.
func split(x dense.Matrix, rows []int32, random *rand.Rand) (low, high []int32) {
	direction, along := make([]float64, x.Cols), make([]float64, len(rows))
	for j := range direction {
		direction[j] = random.NormFloat64()
	}
	const batch = 1024
	parallel.For((len(rows)+batch-1)/batch, func(b int) {
		for i := b * batch; i < min(len(rows), (b+1)*batch); i++ {
			along[i] = floats.Dot(direction, x.Row(int(rows[i])))
		}
	})
	var sample [31]float64
	for i := range sample {
		sample[i] = along[random.IntN(len(along))]
	}
	slices.Sort(sample[:])
	// The plane lies between two rows, since one through a row would part it from its copies half the time.
	cut, n := (sample[13]+sample[17])/2, 0
	for i, v := range along {
		if v < cut {
			rows[i], rows[n] = rows[n], rows[i]
			n++
		}
	}
	return rows[:n], rows[n:]
}

func leaves(x dense.Matrix, rows []int32, random *rand.Rand) [][]int32 {
	if len(rows) <= leafRows {
		return [][]int32{rows}
	}
	low, high := halve(x, rows, random)
	return append(leaves(x, low, random), leaves(x, high, random)...)
}

// nearest calls found for each row of a leaf whose nearest rows lie within twice nearRatio of the next, or of a typical distance.
func nearest(x dense.Matrix, leaf []int32, found func(row int32, ratio float64, others []int32)) {
	n := len(leaf)
	points, squares, norms := dense.New(n, x.Cols), dense.New(n, n), make([]float64, n)
	for i, row := range leaf {
		floats.SubTo(points.Row(i), x.Row(int(row)), x.Row(int(leaf[0])))
		norms[i] = simd.Dot(points.Row(i), points.Row(i))
	}
	dense.Mul(squares, -2, points, points.T(), 0)
	typical := make([]float64, n)
	for i := range n {
		for j, product := range squares.Row(i) {
			// What is left of a difference that cancels is rounding, and only exact copies are at 0.
			square := max(product+norms[i]+norms[j], 1e-13*(norms[i]+norms[j]))
			if square < 1e-12*(norms[i]+norms[j]) && slices.Equal(points.Row(i), points.Row(j)) {
				square = 0
			}
			squares.Set(i, j, square)
		}
		typical[i] = squares.At(i, (i+n/2)%n)
	}
	slices.Sort(typical)
	const limit = 4 * nearRatio * nearRatio
	for i, row := range leaf {
		next := []float64{typical[n/2]}
		for _, square := range squares.Row(i) {
			if square > 0 && square < next[0] {
				next = append(next, square)
			}
		}
		if floats.Min(next) >= limit*next[0] {
			continue
		}
		slices.Sort(next)
		ratio, within := limit, 0.0
		for k := range len(next) - 1 { // the widest group that qualifies, or failing that the best
			if r := next[k] / next[k+1]; r < max(ratio, nearRatio*nearRatio) {
				ratio, within = r, next[k]
			}
		}
		var others []int32
		for j, square := range squares.Row(i) {
			if square <= within {
				others = append(others, leaf[j])
			}
		}
		if within > 0 {
			found(row, math.Sqrt(ratio), others)
		}
	}
}
