package scaling

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fits"
	"github.com/krr-toolkit/krr/solve/papers"
)

// NearBoundary returns first coordinates at so many distances from the boundary, each repeated on
// alternate sides. They crowd towards it, where the errors are, and their weights stand for the model.
func NearBoundary(model papers.Boundary, distances, repeats int) (first, weight []float64) {
	for i := range distances {
		inner, outer := math.Pow(float64(i)/float64(distances), 3), math.Pow(float64(i+1)/float64(distances), 3)
		x := model.Distance(math.Pow((float64(i)+0.5)/float64(distances), 3))
		for range repeats {
			first, weight, x = append(first, x), append(weight, (outer-inner)/float64(repeats)), -x
		}
	}
	return first, weight
}

// The test points of the cylinder, and the most training sets that a draw is cut into.
const (
	rings, ringPoints = 96, 24
	mostBlocks        = 8
)

// Cylinder fits pairs of draws from the boundary model above one dimension.
//
// A draw of the largest size is cut into several training sets of each smaller
// size. By the model's symmetry, a fit is alike at all points of one distance
// from the boundary, so each such point of one draw is compared with each of the other's.
func Cylinder(model papers.Boundary, kernel kernels.Kernel, sizes []int, seed uint64) Experiment {
	const tested = rings * ringPoints
	near, weight := NearBoundary(model, rings, ringPoints)
	pair := func(ctx context.Context, trial int, ridges []float64) (tallies []Tally, err error) {
		test := model.At(stream(seed, trial, 2), near)
		var both [2][][rings]ring
		for side := range both {
			if both[side], err = fitCylinder(ctx, drawPoints(model, slices.Max(sizes), stream(seed, trial, side)), test, kernel, sizes, ridges); err != nil {
				return nil, err
			}
		}
		tallies = make([]Tally, len(both[0]))
		for i := range tallies {
			for j := range rings {
				tallies[i].addRings(ringPoints*weight[j*ringPoints], both[0][i][j], both[1][i][j])
			}
		}
		return tallies, nil
	}
	top := slices.Max(sizes)
	return Experiment{sizes, 1, 2 * pairFlops(sizes, tested, 1), 1, pair, func(ridges int) float64 {
		return job.Doubles(top, 4*top+tested) + job.Doubles(len(sizes)*ridges+2*model.Features(), tested+2*top)
	}}
}

func drawPoints(model papers.Boundary, size int, rng *rand.Rand) schemas.Dataset {
	first := make([]float64, size)
	for i := range first {
		first[i] = model.First(rng)
	}
	return model.At(rng, first)
}

// fitCylinder returns the rings of each size and, within it, each ridge.
func fitCylinder(ctx context.Context, train, test schemas.Dataset, kernel kernels.Kernel, sizes []int, ridges []float64) ([][rings]ring, error) {
	k, err := kernel.Matrix(ctx, train.X)
	if err != nil {
		return nil, err
	}
	cross, err := kernel.Between(ctx, train.X, test.X)
	if err != nil {
		return nil, err
	}
	task, rows := fits.Task{Y: train.Y}, make([]int, train.Len())
	for i := range rows {
		rows[i] = i
	}
	found := make([][rings]ring, len(sizes)*len(ridges))
	for s, size := range sizes {
		blocks := min(len(rows)/size, mostBlocks)
		for block := range slices.Chunk(rows[:blocks*size], size) {
			predictors, err := fits.Kernel{K: k}.Fit(ctx, task.Sample(block), []int{size}, ridges)
			if err != nil {
				return nil, err
			}
			f, release := predictors.Predict(cross)
			addPredictions(found[s*len(ridges):], f, test.Y.Data, 1/float64(blocks*ringPoints))
			release()
		}
	}
	return found, nil
}

// ring holds the mean of 1, g and g² over the points at one distance from the boundary,
// with g = f·y: for those put in the wrong class, and for those put in the right one.
type ring struct{ wrong, right moments }

type moments struct{ share, first, second float64 }

func addPredictions(byRidge [][rings]ring, f dense.Matrix, y []float64, share float64) {
	for r := range f.Rows {
		for i, value := range f.Row(r) {
			at, g := &byRidge[r][i/ringPoints], value*y[i]
			m := &at.wrong
			if g > 0 {
				m = &at.right
			}
			m.share, m.first, m.second = m.share+share, m.first+share*g, m.second+share*g*g
		}
	}
}

// addRings adds a ring of the given test weight, as two independent fits found it.
func (t *Tally) addRings(weight float64, a, b ring) {
	for _, sides := range [][2]moments{{a.wrong, b.right}, {b.wrong, a.right}} {
		u, v := sides[0], sides[1]
		t.Disputed += weight * u.share * v.share
		t.Spread += weight * (u.second*v.share - 2*u.first*v.first + u.share*v.second)
		t.Error += weight * (u.share - 2*u.first + u.second + v.share - 2*v.first + v.second) / 2
	}
}

// PoolTested is the number of test rows in a model's pool.
const PoolTested = 1000

// ModelPool returns training rows at evenly spaced quantiles of the first coordinate, followed by weighted test rows.
func ModelPool(model papers.Boundary, trained int, rng *rand.Rand) schemas.Dataset {
	first := make([]float64, trained)
	for i := range first {
		signed := (2*float64(i)+1)/float64(trained) - 1
		first[i] = math.Copysign(model.Distance(math.Abs(signed)), signed)
	}
	tested, weight := NearBoundary(model, PoolTested/2, 2)
	pool := model.At(rng, append(first, tested...))
	pool.TrainWeight = append(slices.Repeat([]float64{1}, trained), make([]float64, PoolTested)...)
	pool.TestWeight = append(make([]float64, trained), weight...)
	return pool
}
