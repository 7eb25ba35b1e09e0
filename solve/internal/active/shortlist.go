package active

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

const (
	// A shortlist is pruned when it holds backlog times its size.
	backlog = 3
	// block is the rows whose distances are found at once.
	block = 256
	// rowOverhead is what a Row takes beside its features, in doubles, with a carried column or two.
	rowOverhead = 64
)

// shortlist keeps the rows of least key, of which no two lie within the radius. Without that
// rule, the copies of a few rows would fill it. A negative radius keeps copies too.
type shortlist struct {
	size   int
	radius float64
	// spare is how many of the near copies are kept, in case too few rows are distinct.
	spare int

	// After pruning, rows holds the distinct ones and then the spare ones, each in order of key.
	rows              []Row
	distinct, offered int
}

// bar returns the key that a row must be under to be listed.
func (s *shortlist) bar() float64 {
	if s.distinct < s.size {
		return math.Inf(1)
	}
	return s.rows[s.size-1].key
}

func (s *shortlist) offer(ctx context.Context, batch schemas.Dataset, keys []float64) error {
	for i, key := range keys {
		if s.offered++; key >= s.bar() {
			continue
		}
		row := Row{ID: batch.ID[i], x: slices.Clone(batch.X.Row(i)), key: key, place: s.offered}
		for _, c := range batch.Carried {
			if c = c.Take([]int{i}); c.Type == schemas.Text {
				c.Texts[0] = strings.Clone(c.Texts[0]) // or it would hold on to its batch
			}
			row.Carried = append(row.Carried, c)
		}
		if s.rows = append(s.rows, row); len(s.rows) >= backlog*s.size+s.spare {
			if err := s.prune(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// prune goes through the rows in order of key, and keeps each that is no near copy of one kept before it.
func (s *shortlist) prune(ctx context.Context) error {
	slices.SortFunc(s.rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.key, b.key), a.place-b.place) })
	if s.distinct = min(s.size, len(s.rows)); s.radius < 0 || len(s.rows) == 0 {
		s.rows = slices.Delete(s.rows, s.distinct, len(s.rows))
		return nil
	}
	var kept, copies []Row
	x := dense.New(s.distinct+block, len(s.rows[0].x)) // the rows kept, and then the block
	for rows := range slices.Chunk(s.rows, block) {
		before := len(kept)
		if before == s.size {
			break
		}
		for i, row := range rows {
			copy(x.Row(before+i), row.x)
		}
		distances, err := kernels.DistancesBetween(job.Silent(ctx), x.View(before, 0, len(rows), x.Cols), x.View(0, 0, before+len(rows), x.Cols))
		if err != nil {
			return err
		}
		var own []int // the columns of the block's rows that are kept
		for i, row := range rows {
			d := distances.Row(i)
			if slices.ContainsFunc(d[:before], func(v float64) bool { return v <= s.radius }) || slices.ContainsFunc(own, func(j int) bool { return d[j] <= s.radius }) {
				copies = append(copies, row)
			} else if len(kept) < s.size {
				copy(x.Row(len(kept)), row.x)
				kept, own = append(kept, row), append(own, before+i)
			}
		}
	}
	s.rows, s.distinct = slices.Concat(kept, copies[:min(len(copies), s.spare)]), len(kept)
	return nil
}

// mostTypical bounds the rows from which the spacing is found.
const mostTypical = 1000

// copyRadius returns the distance within which rows are near copies, once so many are labelled: a small
// part of the usual distance to the fifth nearest of those. That may itself be a copy, so there is a floor.
func copyRadius(ctx context.Context, typical dense.Matrix, labelled int) (float64, error) {
	const neighbour, ofSpacing, ofMedian = 5, 0.15, 0.01
	rows := make([]int, min(typical.Rows, mostTypical))
	for i := range rows {
		rows[i] = i * typical.Rows / len(rows)
	}
	d, err := kernels.Distances(job.Silent(ctx), typical.Take(rows, nil))
	if err != nil {
		return 0, err
	}
	var gaps []float64
	for i := range d.Rows {
		gaps = append(gaps, d.Row(i)[:i]...)
	}
	if gaps = slices.DeleteFunc(gaps, func(v float64) bool { return v == 0 }); len(gaps) == 0 {
		return 0, nil
	}
	slices.Sort(gaps)
	return max(ofSpacing*gaps[len(gaps)*neighbour/(labelled+2*neighbour)], ofMedian*gaps[len(gaps)/2]), nil
}
