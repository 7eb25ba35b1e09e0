// Package forecast turns losses on unseen data into learning curves: it gives each
// its interval, extrapolates past the largest size, and reads a curve backwards.
package forecast

import (
	"context"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
)

// Reach is the multiple of the largest size up to which extrapolations were checked against real fits.
const Reach = 8

// Source gives the losses at any size up to M: by real fits, or by a formula.
type Source struct {
	Sampling
	Rows int // M
	// Anchors are the sizes that an extrapolation is fitted to, from M down. With none, there is no extrapolation.
	Anchors []int
	// Share says that the metric's loss is a share, from 0 to 1.
	Share bool
	// Power is the power of the squared error that the metric's loss usually goes as.
	Power float64
	// Losses hands visit the squared error and the metric's loss at each setting, or NaN. It may do so
	// from many goroutines, in any order, and the losses' slices are valid during the call.
	Losses func(ctx context.Context, settings []schemas.Setting, visit func(i int, squared, metric Loss)) error
}

// Point is the forecast at one size.
type Point struct {
	Squared, Metric Estimate
}

// Curve is a learning curve at one ridge, or at a ridge for each size.
type Curve struct {
	source   Source
	quantile float64
	sizes    []int // those evaluated, ascending
	known    [][2]logNormal
	trend    *trend
}

// Sizes returns the sizes that Curves evaluates for those asked: the ones up to M, and the anchors if any is larger.
func (s Source) Sizes(asked []int) []int {
	sizes := slices.DeleteFunc(slices.Clone(asked), func(size int) bool { return size > s.Rows })
	if len(sizes) < len(asked) {
		sizes = append(sizes, s.Anchors...)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

// Curves returns so many curves, each known at the given sizes. At gives the setting of a curve at a size.
func (s Source) Curves(ctx context.Context, count int, asked []int, at func(curve, size int) schemas.Setting) ([]Curve, error) {
	sizes, extrapolates := s.Sizes(asked), slices.Max(asked) > s.Rows && len(s.Anchors) > 0
	curves, anchors, quantile := make([]Curve, count), make([][][2]Loss, count), s.quantile()
	settings := make([]schemas.Setting, 0, count*len(sizes))
	for c := range curves {
		curves[c], anchors[c] = Curve{source: s, quantile: quantile, sizes: sizes, known: make([][2]logNormal, len(sizes))}, make([][2]Loss, len(s.Anchors))
		for _, size := range sizes {
			settings = append(settings, at(c, size))
		}
	}
	err := s.Losses(ctx, settings, func(i int, squared, metric Loss) {
		c, k := i/len(sizes), i%len(sizes)
		curves[c].known[k] = [2]logNormal{{squared.Value, s.variance(squared)}, {metric.Value, s.variance(metric)}}
		if a := slices.Index(s.Anchors, sizes[k]); a >= 0 && extrapolates {
			anchors[c][a] = [2]Loss{squared.clone(), metric.clone()}
		}
	})
	for c := 0; c < count && extrapolates && err == nil; c++ {
		curves[c].trend = s.trend(anchors[c])
	}
	return curves, err
}

// At returns the forecast at a size. Between the sizes that were evaluated it is linear in log size.
func (c Curve) At(size int) Point {
	losses := [2]logNormal{{value: math.NaN()}, {value: math.NaN()}}
	switch k, found := slices.BinarySearch(c.sizes, size); {
	case found:
		losses = c.known[k]
	case size > c.source.Rows && c.trend != nil:
		losses = c.trend.at(float64(size) / float64(c.source.Rows))
	case 0 < k && k < len(c.sizes):
		along := math.Log(float64(size)/float64(c.sizes[k-1])) / math.Log(float64(c.sizes[k])/float64(c.sizes[k-1]))
		for i, from := range c.known[k-1] {
			to := c.known[k][i]
			losses[i] = logNormal{from.value + along*(to.value-from.value), from.variance + along*(to.variance-from.variance)}
		}
	}
	if c.source.Share {
		return Point{losses[0].interval(c.quantile), losses[1].shareInterval(c.quantile, c.source.Units)}
	}
	return Point{losses[0].interval(c.quantile), losses[1].interval(c.quantile)}
}
