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
	"github.com/krr-toolkit/krr/solve/internal/holdout"
	"github.com/krr-toolkit/krr/solve/internal/matching"
)

func (b breakdown) byPoint(ctx context.Context) (schemas.Table, error) {
	points := b.spectrum.Points
	n, outputs := points.Len(), points.Y.Cols
	each, origin := make([][]int, n), make([]int, 0, n*len(b.settings))
	for i := range each {
		each[i] = []int{i}
	}
	means := dense.New(cap(origin), outputs)
	parts, err := b.parts(ctx, each, nil, func(i int, mean dense.Matrix) { dense.Copy(means.View(i*n, 0, n, outputs), mean) })
	if err != nil {
		return schemas.Table{}, err
	}
	result := schemas.Result[schemas.PointRow]{Rows: make([]schemas.PointRow, len(parts))}
	for i, part := range parts {
		result.Rows[i], origin = schemas.PointRow{Setting: b.settings[i/n], ID: points.ID[i%n], Part: part}, append(origin, i%n)
	}
	repeated := points.Take(origin)
	result.Carried = append([]schemas.Column{outputColumn("prediction", means), outputColumn("y", repeated.Y)}, repeated.Carried...)
	return result.Table(), nil
}

// outputColumn holds one output as numbers, and several as lists.
func outputColumn(name string, values dense.Matrix) schemas.Column {
	if values.Cols == 1 {
		return schemas.Floats(name, values.Data)
	}
	return schemas.Lists(name, values)
}

func (b breakdown) byGroup(ctx context.Context, name string) (schemas.Table, error) {
	column, err := carriedColumn(*b.spectrum.Points, b.spectrum.History, name)
	if err != nil {
		return schemas.Table{}, err
	}
	groups := groupRows(column)
	parts, err := b.parts(ctx, groups, groups, func(int, dense.Matrix) {})
	if err != nil {
		return schemas.Table{}, err
	}
	var result schemas.Result[schemas.GroupRow]
	var examples []int
	for i, part := range parts {
		result.Rows = append(result.Rows, schemas.GroupRow{Setting: b.settings[i/len(groups)], Part: part})
		examples = append(examples, groups[i%len(groups)][0])
	}
	result.Carried = []schemas.Column{column.Take(examples)}
	table := result.Table()
	return table.Led("samples", "ridge", table.Columns[len(table.Columns)-1].Name), nil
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
		if same(column.Name) || same(strings.TrimPrefix(column.Name, "kept_")) || isLabel && column.Name == "label" {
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

// parts returns the error on each set of points at each setting in turn, and hands seen each setting's mean predictor.
// A set that is never tested has null errors, unless it is one point. AUC ranks each of the sets in ranked apart.
func (b breakdown) parts(ctx context.Context, sets, ranked [][]int, seen func(i int, mean dense.Matrix)) ([]schemas.Part, error) {
	pool, err := poolOf(b.spectrum, "a breakdown")
	if err != nil {
		return nil, err
	}
	q, nan := b.spectrum.Points.TestMeasure(), math.NaN()
	mean := func(values []float64, set []int) (sum, share float64) {
		for _, i := range set {
			if q[i] > 0 {
				sum, share = sum+q[i]*values[i], share+q[i]
			}
		}
		if len(set) == 1 && ranked == nil {
			return values[set[0]], share
		}
		return sum / share, share
	}
	var parts []schemas.Part
	for batch := range slices.Chunk(b.settings, max(1, 2000/outputsOf(b.spectrum))) { // to bound the memory
		pointwise, err := pool.ByPoint(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, p := range pointwise {
			seen(len(parts)/len(sets), p.Mean)
			for _, set := range sets {
				part := schemas.Part{ErrorShare: nan, Score: nan, Baseline: nan, Estimate: nan, EgFresh: nan}
				part.Bias, part.Share = mean(p.Bias, set)
				part.Variance, _ = mean(p.Variance, set)
				if part.Eg = part.Bias + part.Variance; part.Share > 0 {
					part.Contribution = part.Share * part.Eg
				}
				parts = append(parts, part)
			}
		}
	}
	// The error on new data is known part by part only within the pool, and where the points stand for the test rows.
	var within []schemas.Setting
	var rows [][]schemas.Part
	for i, s := range b.settings {
		if s.Samples <= b.spectrum.Len() && !matching.Blind(*b.spectrum.Points) {
			within, rows = append(within, s), append(rows, parts[i*len(sets):][:len(sets)])
		}
	}
	if b.formula != nil {
		err = b.formula.ByPoint(ctx, within, func(i int, byPoint []float64, _ float64) {
			for k, set := range sets {
				rows[i][k].EgFresh, _ = mean(byPoint, set)
			}
		})
	}
	if err != nil || !b.fitsLead && !b.measured {
		return parts, err
	}
	return parts, b.measureParts(ctx, within, sets, ranked, rows)
}

// measureParts fills in what real fits give on each set, at each setting.
func (b breakdown) measureParts(ctx context.Context, settings []schemas.Setting, sets, ranked [][]int, rows [][]schemas.Part) error {
	r, err := b.fits()
	if err != nil {
		return err
	}
	scorers, name := r.Scorers(ranked...), new(string(r.Metric))
	guessed := r.Baseline(scorers[1])
	return r.Each(ctx, settings, scorers, func(i int, o holdout.Outcome) {
		total, _, _ := o.Spread()
		for k, set := range sets {
			part := &rows[i][k]
			if part.Share == 0 && ranked != nil {
				continue
			}
			squared := r.Mean(scorers[0], o.Terms[0], set)
			if b.measured {
				part.EgFresh = squared
			}
			if b.fitsLead {
				part.Metric, part.Estimate, part.ErrorShare = name, squared, part.Share*squared/total
				part.Score, part.Baseline = r.Metric.Score(r.Mean(scorers[1], o.Terms[1], set)), r.Metric.Score(r.Mean(scorers[1], guessed, set))
			}
		}
	})
}
