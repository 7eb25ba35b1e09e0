// Package active chooses which rows of a pool to label next (pool-based active learning).
// It reads the pool once and keeps a shortlist, so the pool may be of any size.
package active

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/iterative"
)

const (
	// roundSize is the most rows chosen from one covariance matrix, and breadth the candidates for each.
	roundSize, breadth = 500, 8
	// mostCandidates bounds the side of that matrix, and the rows that it is conditioned on.
	mostCandidates = roundSize * breadth
)

// Stream hands the pool to each, in batches that have X, ID and any carried columns.
type Stream func(each func(schemas.Dataset) error) error

// Problem is the labelled rows and the fit to come. With no Y, the posterior variance alone guides the choice.
type Problem struct {
	iterative.Problem
	Ridge float64
	// Margin returns the lead of the best class in a fit's outputs. It is nil unless there are classes.
	Margin func(outputs []float64) float64
	// Typical is some rows that show the spacing of the data.
	Typical dense.Matrix
}

// Row is a row of the pool.
type Row struct {
	ID      int64
	Carried []schemas.Column // of one row each
	x       []float64
	key     float64 // its margin, or a random number
	place   int     // in the stream
}

// Choice is the rows to label, best first. They are fewer than were asked for only if the pool is.
type Choice struct {
	Rows []Row
	// Pool counts the rows read and Candidates those that were compared, whose largest margin is Margin.
	Pool, Candidates int
	Margin           float64
	// Copies counts the chosen rows that nearly copy another, for want of any that differ.
	Copies int
}

// Choose returns so many rows of the pool. With classes the candidates are the distinct rows of
// smallest margin, and otherwise a random sample. Among them it goes by the posterior variance.
func Choose(ctx context.Context, p Problem, pool Stream, samples int, seed uint64) (Choice, error) {
	list, keys, err := p.shortlist(ctx, samples, seed)
	if err != nil {
		return Choice{}, err
	}
	err = pool(func(batch schemas.Dataset) error {
		k, err := keys(batch.X)
		if err != nil {
			return err
		}
		return list.offer(ctx, batch, k)
	})
	if err == nil {
		err = list.prune(ctx)
	}
	if err != nil || list.offered < samples {
		return Choice{Pool: list.offered}, err
	}
	candidates := list.rows[:list.distinct]
	choice := Choice{Pool: list.offered, Candidates: len(candidates), Margin: candidates[len(candidates)-1].key, Copies: max(0, samples-len(candidates))}
	choice.Rows, err = p.inRounds(ctx, candidates, samples-choice.Copies)
	choice.Rows = append(choice.Rows, list.rows[list.distinct:][:choice.Copies]...)
	return choice, err
}

// shortlist returns an empty shortlist, and the function that gives the keys of its rows.
func (p Problem) shortlist(ctx context.Context, samples int, seed uint64) (*shortlist, func(x dense.Matrix) ([]float64, error), error) {
	list := &shortlist{size: listed(samples, p.Margin != nil), radius: -1}
	if p.Margin == nil {
		random := rand.New(rand.NewPCG(seed, 0))
		return list, func(x dense.Matrix) ([]float64, error) {
			keys := make([]float64, x.Rows)
			for i := range keys {
				keys[i] = random.Float64()
			}
			return keys, ctx.Err()
		}, nil
	}
	fits, err := iterative.Solve(ctx, p.Problem, []iterative.Setting{{Size: p.X.Rows, Ridge: p.Ridge}})
	if err != nil {
		return nil, nil, err
	}
	if fits[0].Err != nil {
		return nil, nil, fits[0].Err
	}
	list.spare = samples
	list.radius, err = copyRadius(ctx, p.Typical, p.X.Rows+samples)
	m := margins{Problem: p, alpha: fits[0].Alpha}
	return list, func(x dense.Matrix) ([]float64, error) { return m.below(job.Silent(ctx), list.bar(), x) }, err
}

// listed returns the length of the shortlist. A random one also stands for the pool, so it is never short.
func listed(samples int, byMargin bool) int {
	if byMargin {
		return breadth * samples
	}
	return max(breadth*samples, mostCandidates)
}

// inRounds deals the candidates out to rounds, each of which takes the rows of those before it
// as labelled. The result has the first row of every round, then the second, and so on.
func (p Problem) inRounds(ctx context.Context, candidates []Row, samples int) ([]Row, error) {
	rounds := (samples + roundSize - 1) / roundSize
	ranked, given := make([]Row, samples), p.Problem
	given.Weights = slices.Clone(p.Weights)
	for round := range rounds {
		var own []Row
		for i := round; i < len(candidates); i += rounds {
			own = append(own, candidates[i])
		}
		picks, err := p.round(ctx, given, own, (samples-round+rounds-1)/rounds)
		if err != nil {
			return nil, err
		}
		var chosen []Row
		for i, pick := range picks {
			ranked[round+i*rounds], chosen = own[pick], append(chosen, own[pick])
		}
		if round+1 < rounds {
			given.X = dense.Stack(given.X, features(chosen))
			given.Weights = append(given.Weights, slices.Repeat([]float64{1}, len(chosen))...)
		}
	}
	return ranked, nil
}

func features(rows []Row) dense.Matrix {
	x := dense.New(len(rows), len(rows[0].x))
	for i, row := range rows {
		copy(x.Row(i), row.x)
	}
	return x
}

// Need returns the cost of Choose, beside the labelled rows themselves, one batch of the pool and the arithmetic of its margins.
func Need(labelled, features, outputs, samples int, byMargin bool) job.Need {
	list, rounds := listed(samples, byMargin), float64((samples+roundSize-1)/roundSize)
	n, given := min(list, mostCandidates), min(labelled+max(0, samples-roundSize), mostCandidates)
	// The covariance and the rows that it is given, and then the covariance and its square, with their factors.
	matrices := max(job.Doubles(n, n+given)+job.Doubles(given, given), job.Doubles(n, 2*n+2*roundSize))
	need := job.Need{
		Bytes: matrices + job.Doubles(backlog*list+samples, features+rowOverhead) + job.Doubles(list+n+given+mostTypical, features+block) +
			job.Doubles(2*(labelled+samples), features) + job.Doubles(mostTypical, 2*mostTypical) + job.Doubles(max(searchEntries, labelled+samples), 1),
		Flops: rounds * float64(n) * (math.Pow(float64(n+given), 2) + 2*float64(labelled)*float64(features)),
	}
	if byMargin {
		fit := iterative.Need(labelled, features, outputs, 0)
		need.Bytes, need.Flops = max(need.Bytes, fit.Bytes), need.Flops+fit.Flops
	}
	return need
}
