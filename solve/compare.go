package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/metric"
	"github.com/krr-toolkit/krr/solve/internal/search"
)

// Compare returns the curve of [Run] under each of some kernels, which [kernels.Options.Each] can list. All are fitted to the same
// training sets. The answer ranks them at the largest size that real fits reached, and says which cannot be told apart.
func Compare(ctx context.Context, data schemas.Dataset, each []kernels.Options, o RunOptions) (all schemas.CheckedCurve, err error) {
	if ctx, each = job.OrBackground(ctx), distinct(each); len(each) == 0 {
		return all, errors.New("there is no kernel to compare")
	}
	for _, kernel := range each {
		o.BestRidge = wantsBestRidge(kernel, o.Ridges, o.BestRidge)
	}
	var need Need
	studies := make([]*study, len(each))
	for i, kernel := range each {
		s, err := FromData(data, kernel).runnable(ctx, o)
		if err != nil {
			return all, err
		}
		studies[i], data, o = s, s.data, s.withSizes(o) // its test measure and its sizes serve the rest
		own := s.search.add(s.withOwn(s.runNeed(ctx, o)), data, kernel)
		if own.Flops += need.Flops; own.Bytes > need.Bytes {
			need = own
		}
		need.Flops = own.Flops
	}
	if err := job.Admit(ctx, need); err != nil {
		return all, err
	}
	var entries []*entry
	for i, s := range studies {
		e := &entry{asked: each[i], losses: map[int]forecast.Loss{}}
		curve, err := s.run(ctx, o, e)
		if err != nil {
			return schemas.CheckedCurve{}, fmt.Errorf("%s: %w", label(each[i]), err)
		}
		e.kernel, e.label, e.history, studies[i] = s.name(curve.Rows), label(s.kernel), curve.History[len(data.History):], nil
		runtime.GC() // this kernel's matrices make room
		if !slices.ContainsFunc(entries, e.repeats) {
			entries, all.Rows = append(entries, e), append(all.Rows, curve.Rows...)
		}
	}
	all.History = slices.Concat(data.History, comparisonSteps(entries))
	return all, nil
}

// label names a kernel among others: "rbf 0.5x".
func label(kernel kernels.Options) string {
	name := cmp.Or(kernel.Kernel, kernels.Names()[0])
	if kernel.Bandwidth == (kernels.Bandwidth{}) {
		return name
	}
	return name + " " + kernel.Bandwidth.String()
}

// name marks rows with the study's kernel, and returns it.
func (s *study) name(rows []schemas.CheckedRow) *schemas.CurveKernel {
	kernel := &schemas.CurveKernel{Name: s.resolved.Name(), Bandwidth: cmp.Or(s.resolved.Bandwidth(), math.NaN())}
	for i := range rows {
		rows[i].Kernel = kernel
	}
	return kernel
}

// entry is one kernel in a comparison.
type entry struct {
	asked   kernels.Options
	kernel  *schemas.CurveKernel
	label   string
	history schemas.History // its own steps
	// losses holds the metric's at each size that was fitted, under the best of the ridges.
	losses   map[int]forecast.Loss
	metric   metric.Metric
	sampling forecast.Sampling
}

// repeats reports whether a search came to another entry's kernel.
func (e *entry) repeats(other *entry) bool {
	return (e.asked.Searches() || other.asked.Searches()) && e.kernel.Name == other.kernel.Name && !(math.Abs(e.kernel.Bandwidth-other.kernel.Bandwidth) > 0)
}

// follow has real fits report their losses to the entry. It leaves them where there is no forecast.
func (e *entry) follow(r *realFits) {
	if e.metric, e.sampling = r.Metric, forecast.NewSampling(r.Task.Group, r.Task.Test); Unknowable(uncoveredOf(&r.points)) {
		return
	}
	r.observe = func(size int, loss forecast.Loss) {
		if known, seen := e.losses[size]; !math.IsNaN(loss.Value) && (!seen || loss.Value < known.Value) {
			loss.Tested, loss.Trained = slices.Clone(loss.Tested), slices.Clone(loss.Trained)
			e.losses[size] = loss
		}
	}
}

// rank returns the entries in order at the largest size at which all were fitted, and that size, or 0 if there is none.
func rank(entries []*entry) ([]*entry, int) {
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(entries[0].losses))) {
		if !slices.ContainsFunc(entries, func(e *entry) bool { return e.losses[size].Tested == nil }) {
			return slices.SortedStableFunc(slices.Values(entries), func(a, b *entry) int { return cmp.Compare(a.losses[size].Value, b.losses[size].Value) }), size
		}
	}
	return entries, 0
}

// comparisonSteps returns any searches, a step that lists the kernels, and then the later steps of the best, with the ranking and everyone's warnings.
func comparisonSteps(entries []*entry) (steps schemas.History) {
	var names, bandwidths, warnings []string
	for _, e := range entries {
		if names = append(names, e.kernel.Name); e.asked.Bandwidth != (kernels.Bandwidth{}) {
			bandwidths = append(bandwidths, e.asked.Bandwidth.String())
		}
		if step := searchIn(e.history); step.Command != "" {
			steps = append(steps, step)
		}
		for _, step := range e.history {
			warnings = append(warnings, step.Warnings...)
		}
	}
	gram := schemas.Step{Command: "gram", Summary: phrase.Count(len(entries), "kernel"), Warnings: distinct(warnings)}
	if gram.Set("kernel", distinct(names)); bandwidths != nil {
		gram.Set("bandwidth", distinct(bandwidths))
	}
	steps = append(steps, gram)
	ranked, size := rank(entries)
	for _, step := range ranked[0].history {
		if step.Warnings = nil; step.Command == "curve" || step.Command == "run" {
			steps = append(steps, step)
		}
	}
	last := &steps[len(steps)-1]
	if size == 0 {
		last.Sayf("no ranking, as only the scores of real fits can give one")
		return steps
	}
	order, ties := ranking(ranked, size)
	last.Sayf("in real fits to %s, %s; %s", phrase.Count(size, "row"), order, ties)
	last.Answer = fmt.Sprintf("In real fits to %s, %s. On these rows %s. For %s: %s", phrase.Count(size, "row"), order, ties, ranked[0].label, last.Answer)
	return steps
}

// ranking gives in words the order of entries at a size, and which cannot be told from the first, or else from the one before.
func ranking(ranked []*entry, size int) (order, ties string) {
	first := ranked[0]
	alike := func(a, b *entry) bool { return !search.Differ(a.losses[size], b.losses[size], first.sampling) }
	var scores, likeFirst, pairs []string
	for i, e := range ranked {
		scores = append(scores, fmt.Sprintf("%s (%s)", e.label, number(e.metric, e.metric.Score(e.losses[size].Value))))
		switch {
		case i == 0:
		case alike(first, e):
			likeFirst = append(likeFirst, e.label)
		case alike(ranked[i-1], e):
			pairs = append(pairs, ranked[i-1].label+" cannot be told apart from "+e.label)
		}
	}
	ties = first.label + " is clearly the best"
	if likeFirst != nil {
		ties = first.label + " cannot be told apart from " + strings.Join(likeFirst, " or ")
	}
	return "the order by " + metricName(first.metric) + " is " + strings.Join(scores, ", "), strings.Join(append([]string{ties}, pairs...), ", and ")
}
