package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/fresh"
	"github.com/krr-toolkit/krr/solve/internal/replica"
)

func (b breakdown) byPoint(ctx context.Context) (schemas.Table, error) {
	if err := needPoints(b.spectrum, "`By` point"); err != nil {
		return schemas.Table{}, err
	}
	points := b.spectrum.Points
	n, outputs := points.Len(), points.Y.Cols
	if err := b.admit(ctx, n, 10+2*outputs+len(points.Carried)); err != nil {
		return schemas.Table{}, err
	}
	result := schemas.Result[schemas.PointRow]{Rows: make([]schemas.PointRow, 0, n*len(b.settings))}
	means := dense.New(cap(result.Rows), outputs)
	var origin []int
	err := b.eachSetting(ctx, "point", func(i int, parts []schemas.Part, mean dense.Matrix) {
		for j, part := range parts {
			result.Rows = append(result.Rows, schemas.PointRow{Setting: b.setting(i), ID: points.ID[j], Part: part})
			origin = append(origin, j)
		}
		dense.Copy(means.View(i*n, 0, n, outputs), mean)
	})
	repeated := points.Take(origin)
	result.Carried = append([]schemas.Column{outputColumn("prediction", means), outputColumn("y", repeated.Y)}, repeated.Carried...)
	return result.Table(), err
}

// outputColumn holds one output as numbers, and several as lists.
func outputColumn(name string, values dense.Matrix) schemas.Column {
	if values.Cols == 1 {
		return schemas.Floats(name, values.Data)
	}
	return schemas.Lists(name, values)
}

func (b breakdown) byGroup(ctx context.Context, name string) (schemas.Table, error) {
	if err := needPoints(b.spectrum, "`By` "+name); err != nil {
		return schemas.Table{}, err
	}
	column, err := carriedColumn(*b.spectrum.Points, b.spectrum.History, name)
	if err != nil {
		return schemas.Table{}, err
	}
	groups := groupRows(column)
	if err := b.admit(ctx, len(groups), 10); err != nil {
		return schemas.Table{}, err
	}
	var result schemas.Result[schemas.GroupRow]
	var examples []int
	err = b.eachSetting(ctx, name, func(i int, parts []schemas.Part, _ dense.Matrix) {
		for _, group := range groups {
			result.Rows = append(result.Rows, schemas.GroupRow{Setting: b.setting(i), Part: meanPart(parts, group)})
			examples = append(examples, group[0])
		}
	})
	result.Carried = []schemas.Column{column.Take(examples)}
	return result.Table(), err
}

// carriedColumn finds a column by its name, or failing that by its name in another letter case.
// The label also answers to the name that it had in the data.
func carriedColumn(points schemas.Points, history schemas.History, name string) (schemas.Column, error) {
	carried := schemas.Table{Columns: points.Carried}
	if column, ok := carried.Column(name); ok {
		return column, nil
	}
	same := func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) }
	isLabel := slices.ContainsFunc(history, func(s schemas.Step) bool { return same(s.Options["label"]) })
	for _, column := range points.Carried {
		if same(column.Name) || isLabel && column.Name == "label" {
			return column, nil
		}
	}
	return schemas.Column{}, fmt.Errorf("`By` %s: the points carry no such column; choose one of %s, or carry it along with `Keep` when ingesting",
		name, strings.Join(append([]string{"point", "mode", "overlap"}, carried.Names()...), ", "))
}

// groupRows returns the rows that share each value of a column, in the order of the values, with nulls first.
func groupRows(column schemas.Column) [][]int {
	type value struct {
		present bool
		text    string
	}
	var groups [][]int
	index := map[value]int{}
	for i := range column.Len() {
		v := value{!column.IsNull(i), column.Text(i)}
		if _, seen := index[v]; !seen {
			index[v], groups = len(groups), append(groups, nil)
		}
		groups[index[v]] = append(groups[index[v]], i)
	}
	numbers, notNumbers := column.Numbers()
	slices.SortStableFunc(groups, func(a, b []int) int {
		if notNumbers != nil {
			return cmp.Compare(column.Text(a[0]), column.Text(b[0]))
		}
		return cmp.Compare(numbers[a[0]], numbers[b[0]])
	})
	return groups
}

// meanPart averages some points under the test measure. The errors of a group that is never tested are null.
func meanPart(parts []schemas.Part, rows []int) schemas.Part {
	var mean schemas.Part
	for _, i := range rows {
		if p := parts[i]; p.Share > 0 {
			mean.Share += p.Share
			mean.Contribution += p.Contribution
			mean.Bias += p.Share * p.Bias
			mean.Variance += p.Share * p.Variance
			mean.EgFresh += p.Share * p.EgFresh
		}
	}
	mean.Bias, mean.Variance, mean.EgFresh = mean.Bias/mean.Share, mean.Variance/mean.Share, mean.EgFresh/mean.Share
	mean.Eg = mean.Bias + mean.Variance
	return mean
}

// eachSetting hands visit, in order, the error and the mean prediction at every point.
// It works on a batch of settings at a time, to bound the memory.
func (b breakdown) eachSetting(ctx context.Context, by string, visit func(i int, parts []schemas.Part, mean dense.Matrix)) error {
	pool, err := poolOf(b.spectrum, "`By` "+by)
	if err != nil {
		return err
	}
	q := b.spectrum.Points.TestMeasure()
	parts, done := make([]schemas.Part, len(q)), 0
	for batch := range slices.Chunk(b.settings, max(1, 2000/outputsOf(b.spectrum))) {
		pointwise, err := pool.ByPoint(ctx, batch)
		if err != nil {
			return err
		}
		unseen, err := b.freshByPoint(ctx, batch)
		if err != nil {
			return err
		}
		for i, p := range pointwise {
			for j, share := range q {
				parts[j] = schemas.Part{Share: share, Eg: p.Bias[j] + p.Variance[j], Bias: p.Bias[j], Variance: p.Variance[j], EgFresh: unseen[i][j]}
				if share > 0 {
					parts[j].Contribution = share * parts[j].Eg
				}
			}
			visit(done+i, parts, p.Mean)
		}
		done += len(batch)
	}
	return nil
}

// freshByPoint returns eg_fresh at every point. It is null without a model, and at sizes past the pool.
func (b breakdown) freshByPoint(ctx context.Context, settings []replica.Setting) ([][]float64, error) {
	null := slices.Repeat([]float64{math.NaN()}, b.spectrum.Points.Len())
	unseen := slices.Repeat([][]float64{null}, len(settings))
	var cases []fresh.Case
	var origin []int
	for i, s := range settings {
		if b.fresh != nil && s.Samples <= float64(b.fresh.Rows()) {
			cases, origin = append(cases, fresh.Case{Samples: s.Samples, Ridge: s.Ridge, Noise: b.noise}), append(origin, i)
		}
	}
	if len(cases) == 0 {
		return unseen, nil
	}
	return unseen, b.fresh.ByPoint(ctx, cases, func(i int, byPoint []float64) { unseen[origin[i]] = slices.Clone(byPoint) })
}
