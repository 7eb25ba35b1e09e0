package schemas

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
)

// Dataset is points with their features.
type Dataset struct {
	Points
	X Matrix // a row of features for each point
	// Unlabelled holds the features of test rows that have no answers, and so are not among the points.
	Unlabelled Matrix
	// Preparation is how X and Y were made from raw columns, or nil if they were given as they are.
	Preparation *Preparation
	// SourceRows is how many usable training rows the points were drawn from, or 0 if that is not known.
	SourceRows int64
	// Numbered is how many rows of the sources the ids count, kept or not.
	// It is 0 if that is not known, and −1 if reading stopped short of the end.
	Numbered int64
	History  History
}

// NewDataset returns the points x with targets y, which may be empty, numbered from 0 and equally weighted.
func NewDataset(x, y Matrix) Dataset {
	return Dataset{Points: Points{ID: Sequence(x.Rows), Y: y}, X: x}
}

// Prepared returns the dataset's preparation. Without one, it is that of a column x taken
// as it is, and of targets y, or of classes where y codes the column "label".
func (d Dataset) Prepared() Preparation {
	if d.Preparation != nil {
		return *d.Preparation
	}
	p := Preparation{Columns: []FeatureColumn{{Name: "x", Coding: CodingList, Width: d.X.Cols}}, SourceColumns: 1}
	if p.Classes, p.ClassType = d.codedClasses(); p.Classes == nil && !d.Y.Empty() {
		p.Targets, p.Center = []string{"y"}, make([]float64, d.Y.Cols)
	}
	return p
}

// codedClasses returns the label that each code in y stands for, or nil unless each stands for just one.
func (d Dataset) codedClasses() (names []string, classType string) {
	label, ok := Table{Columns: d.Carried}.Column("label")
	if !ok || label.Type == List || d.Points.Validate() != nil || !d.HasClasses() || d.Y.Cols == 2 {
		return nil, ""
	}
	names = make([]string, max(2, d.Y.Cols))
	for i := range d.Y.Rows {
		code := slices.Index(d.Y.Row(i), 1)
		if d.Y.Cols == 1 {
			code++
		}
		if names[code] != "" && names[code] != label.Text(i) {
			return nil, ""
		}
		names[code] = label.Text(i)
	}
	if slices.Contains(names, "") {
		return nil, ""
	}
	return names, ClassTypeOf(label.Type)
}

// ClassTypeOf returns the [Preparation.ClassType] of labels of a type.
func ClassTypeOf(t Type) string {
	return cmp.Or(map[Type]string{Float: "number", Int: "integer", Bool: "boolean"}[t], "text")
}

// Unscaled returns the dataset with its features as they were before standardising, for
// a kernel on bits or counts. Rows that were given length 1 cannot be restored, and stay.
func (d Dataset) Unscaled() Dataset {
	p := d.Prepared()
	if len(p.Scalings) == 0 || slices.ContainsFunc(p.Scalings, func(s Scaling) bool { return len(s.Mean) != d.X.Cols }) {
		return d
	}
	for _, x := range []*Matrix{&d.X, &d.Unlabelled} {
		*x = x.Clone()
		for k, v := range x.Data {
			j, size := k%x.Cols, 0.0
			for _, s := range slices.Backward(p.Scalings) {
				v, size = v*s.Scale[j]+s.Mean[j], math.Abs(s.Mean[j])
			}
			if x.Data[k] = v; math.Abs(v-math.Round(v)) < 1e-13*(size+math.Abs(v)) {
				x.Data[k] = math.Round(v) + 0
			}
		}
	}
	p.Scalings, d.Preparation = nil, &p
	return d
}

// origin is what a table's metadata says of the rows that a dataset was drawn from.
type origin struct {
	SourceRows int64 `json:"usable"`
	Numbered   int64 `json:"numbered"`
}

const originKey = "source_rows"

// Table lays the dataset out in columns. Unlabelled rows come last, with null y and no weight.
func (d Dataset) Table() Table {
	t := Table{Columns: d.columns(Lists("x", d.X)), History: d.History, Metadata: map[string]json.RawMessage{}}
	if !d.Unlabelled.Empty() && d.Validate() == nil {
		t.Columns = d.withUnlabelled()
	}
	if d.Preparation != nil {
		t.Metadata = d.Preparation.Store(nil)
	}
	if o := (origin{d.SourceRows, d.Numbered}); o != (origin{}) {
		t.Metadata[originKey], _ = json.Marshal(o)
	}
	return t
}

func (d Dataset) withUnlabelled() []Column {
	n, more := d.Len(), d.Unlabelled.Rows
	if d.TrainWeight == nil {
		d.TrainWeight = slices.Repeat([]float64{1}, n)
	}
	rows := make([]int, n+more)
	for i := range n {
		rows[i] = i
	}
	columns := d.columns(Lists("x", d.X))
	for i := range columns {
		c := columns[i].Take(rows)
		switch {
		case c.Name == "x":
			dense.Copy(c.Lists.View(n, 0, more, d.X.Cols), d.Unlabelled)
		case c.Name == "id" || c.Name == GroupColumn:
			next := max(slices.Max(c.Ints)+1, d.Numbered)
			for j := range more {
				c.Ints[n+j] = next + int64(j)
			}
		case c.Name == "train_weight" || c.Name == "test_weight":
			clear(c.Floats[n:])
		case c.Type == Float:
			copy(c.Floats[n:], slices.Repeat([]float64{math.NaN()}, more))
		default:
			c.Null = slices.Concat(c.Null[:min(n, len(c.Null))], make([]bool, max(0, n-len(c.Null))), slices.Repeat([]bool{true}, more))
		}
		columns[i] = c
	}
	return columns
}

// DatasetFrom reads a valid dataset out of a table, whose data it shares.
func DatasetFrom(t Table) (Dataset, error) {
	if err := cmp.Or(t.Validate(), t.expect(KindDataset)); err != nil {
		return Dataset{}, err
	}
	labelled, unlabelled := splitUnlabelled(t)
	d := decoder{table: labelled}
	dataset := Dataset{Points: d.points(), X: d.matrix("x"), Unlabelled: unlabelled, History: t.History}
	if !unlabelled.Empty() && !slices.ContainsFunc(dataset.TrainWeight, func(w float64) bool { return w != 1 }) {
		dataset.TrainWeight = nil
	}
	dataset.SourceRows, dataset.Numbered = OriginFrom(t.Metadata)
	var err error
	dataset.Preparation, err = PreparationFrom(t.Metadata)
	// A program that keeps metadata may have changed x or y, which the preparation then no longer describes.
	if p := dataset.Preparation; p != nil && (p.Width() != dataset.X.Cols || p.Outputs() != dataset.Y.Cols) {
		dataset.Preparation = nil
	}
	return dataset, cmp.Or(d.err, err, dataset.Validate())
}

// OriginFrom returns the SourceRows and Numbered in a dataset table's metadata, or zeros.
func OriginFrom(metadata map[string]json.RawMessage) (sourceRows, numbered int64) {
	var o origin
	if json.Unmarshal(metadata[originKey], &o) != nil {
		return 0, 0
	}
	return o.SourceRows, o.Numbered
}

// splitUnlabelled takes out the rows that have null y and no training weight, and returns their features.
func splitUnlabelled(t Table) (Table, Matrix) {
	y, _ := t.Column("y")
	weights, _ := t.Numbers("train_weight")
	if y.Null == nil || weights == nil {
		return t, Matrix{}
	}
	var labelled, unlabelled []int
	for i, null := range y.Null {
		if null && weights[i] == 0 {
			unlabelled = append(unlabelled, i)
		} else {
			labelled = append(labelled, i)
		}
	}
	x, _ := t.Column("x")
	t.Columns = slices.Clone(t.Columns)
	for i, c := range t.Columns {
		if t.Columns[i] = c.Take(labelled); !slices.Contains(t.Columns[i].Null, true) {
			t.Columns[i].Null = nil
		}
	}
	return t, takeRows(x.Lists, unlabelled)
}

// Validate returns the first thing wrong with the dataset.
func (d Dataset) Validate() error {
	if err := cmp.Or(d.validateWith("x", d.X), checkFinite("unlabelled x", d.Unlabelled)); err != nil {
		return err
	}
	if !d.Unlabelled.Empty() && (d.Unlabelled.Cols != d.X.Cols || d.Y.Empty()) {
		return fmt.Errorf("unlabelled rows need points with targets beside them, and as many features: they have %d, and the points %d", d.Unlabelled.Cols, d.X.Cols)
	}
	if d.Preparation == nil {
		return nil
	}
	if err := d.Preparation.Validate(); err != nil {
		return fmt.Errorf("the preparation: %w", err)
	}
	return nil
}
