package schemas

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/internal/dense"
)

// Preparation is how raw columns became a dataset's x and y. It is fitted on the
// training rows, and ingest.Apply repeats it on any others.
type Preparation struct {
	// Columns give the features, side by side.
	Columns []FeatureColumn `json:"columns"`
	// SourceColumns is how many columns the source had, to match a file with no header.
	SourceColumns int `json:"source_columns"`
	// Scalings apply in turn, once missing values are filled.
	Scalings []Scaling `json:"scalings,omitempty"`

	// Targets names the columns of targets, and Center holds what was subtracted from each output.
	Targets []string  `json:"targets,omitempty"`
	Center  []float64 `json:"center,omitempty"`
	// Classes names the classes, if they are what is predicted: those coded −1 and +1, or one for each output.
	Classes []string `json:"classes,omitempty"`
	// ClassType is the type that their names stand for: "text", "integer", "number" or "boolean".
	ClassType string `json:"class_type,omitempty"`
}

// FeatureColumn is a raw column and the features that it gives.
type FeatureColumn struct {
	Name     string `json:"name"`
	Position int    `json:"position"` // in the source, from 0
	Coding   Coding `json:"coding"`
	Width    int    `json:"width"`
	// Levels are the categories of a one-hot column. If Width is one more, the last feature marks a missing one.
	Levels []string `json:"levels,omitempty"`
	// First is the index of a sparse list's first feature: 0 or 1.
	First int `json:"first,omitempty"`
	// Bytes says that the lists were stored as bytes.
	Bytes bool `json:"bytes,omitempty"`
	// Fill replaces missing values, feature by feature. Without it they are zeros.
	Fill []float64 `json:"fill,omitempty"`
}

// Coding is how a column becomes features.
type Coding string

// The codings.
const (
	CodingNumber Coding = "number"
	CodingList   Coding = "list"
	CodingOneHot Coding = "one-hot"
)

// Scaling is one step in the scaling of features.
type Scaling struct {
	// Mean and Scale turn feature j into (xⱼ − Meanⱼ)/Scaleⱼ.
	Mean  []float64 `json:"mean,omitempty"`
	Scale []float64 `json:"scale,omitempty"`
	// Constant lists the features that varied only by rounding, which is then removed.
	Constant []int `json:"constant,omitempty"`
	// CenterRows subtracts each row's own mean, and UnitRows then gives it length 1.
	CenterRows bool `json:"center_rows,omitempty"`
	UnitRows   bool `json:"unit_rows,omitempty"`
}

const preparationKey = "preparation"

// PreparationFrom returns the valid preparation in a table's metadata, or nil if there is none.
func PreparationFrom(metadata map[string]json.RawMessage) (*Preparation, error) {
	stored, ok := metadata[preparationKey]
	if !ok {
		return nil, nil
	}
	var p Preparation
	if err := json.Unmarshal(stored, &p); err != nil {
		return nil, fmt.Errorf("the stored preparation is damaged: %w", err)
	}
	if err := p.Validate(); err != nil {
		return nil, fmt.Errorf("the stored preparation is damaged: %w", err)
	}
	return &p, nil
}

// Store returns a copy of a table's metadata, which may be nil, with the preparation in it.
func (p Preparation) Store(metadata map[string]json.RawMessage) map[string]json.RawMessage {
	out := map[string]json.RawMessage{}
	maps.Copy(out, metadata)
	if stored, err := json.Marshal(p); err == nil { // it fails only on numbers that Validate refuses
		out[preparationKey] = stored
	}
	return out
}

// Width returns the number of features.
func (p Preparation) Width() (width int) {
	for _, c := range p.Columns {
		width += c.Width
	}
	return width
}

// Outputs returns the number of columns of y.
func (p Preparation) Outputs() int {
	switch {
	case len(p.Classes) > 2:
		return len(p.Classes)
	case len(p.Classes) > 0:
		return 1
	}
	return len(p.Center)
}

// Validate returns the first thing wrong with the preparation.
func (p Preparation) Validate() error {
	if len(p.Columns) == 0 {
		return errors.New("it has no columns")
	}
	for _, c := range p.Columns {
		if !c.valid() || c.Position < 0 || c.Position >= p.SourceColumns {
			return fmt.Errorf("the coding of column %q does not fit together", c.Name)
		}
	}
	for _, s := range p.Scalings {
		outside := func(j int) bool { return j < 0 || j >= len(s.Mean) }
		if !finiteOrAbsent(s.Mean, p.Width()) || len(s.Scale) != len(s.Mean) || !finiteOrAbsent(s.Scale, p.Width()) ||
			slices.Contains(s.Scale, 0) || slices.ContainsFunc(s.Constant, outside) {
			return fmt.Errorf("it needs a finite mean and scale for each of %d features", p.Width())
		}
	}
	if !finiteOrAbsent(p.Center, p.Outputs()) {
		return fmt.Errorf("it needs a finite centre for each of %d outputs", p.Outputs())
	}
	_, err := p.classNames()
	return err
}

func (c FeatureColumn) valid() bool {
	spare := c.Width - len(c.Levels)
	fits := map[Coding]bool{CodingNumber: c.Width == 1, CodingList: c.Width < 1<<31, CodingOneHot: spare == 0 || spare == 1}
	return fits[c.Coding] && c.Width > 0 && (c.First == 0 || c.First == 1) && finiteOrAbsent(c.Fill, c.Width)
}

func finiteOrAbsent(values []float64, n int) bool {
	return len(values) == 0 || len(values) == n && !slices.ContainsFunc(values, func(v float64) bool { return !finite(v) })
}

// classNames returns the classes in their own type.
func (p Preparation) classNames() (Column, error) {
	c := Column{Name: "prediction"}
	for _, name := range p.Classes {
		var err error
		switch p.ClassType {
		case "text":
			c.Type, c.Texts = Text, append(c.Texts, name)
		case "integer":
			c.Type, c.Ints = Int, append(c.Ints, 0)
			c.Ints[c.Len()-1], err = strconv.ParseInt(name, 10, 64)
		case "number":
			c.Type, c.Floats = Float, append(c.Floats, 0)
			c.Floats[c.Len()-1], err = strconv.ParseFloat(name, 64)
		case "boolean":
			c.Type, c.Bools = Bool, append(c.Bools, false)
			c.Bools[c.Len()-1], err = strconv.ParseBool(name)
		default:
			err = errors.ErrUnsupported
		}
		if err != nil {
			return c, fmt.Errorf("class %q is not of the type %q", name, p.ClassType)
		}
	}
	return c, nil
}

// Decode turns the outputs of a fit to y into the column "prediction": the name of
// the likeliest class, or the targets in their own units, as a list if there are several.
func (p Preparation) Decode(outputs Matrix) (Column, error) {
	if err := cmp.Or(p.Validate(), checkShape("outputs", outputs)); err != nil {
		return Column{}, err
	}
	if p.Outputs() == 0 || outputs.Cols != p.Outputs() {
		return Column{}, fmt.Errorf("there are %d outputs, and the preparation has %d", outputs.Cols, p.Outputs())
	}
	y := dense.New(outputs.Rows, outputs.Cols)
	for i := range y.Rows {
		if copy(y.Row(i), outputs.Row(i)); len(p.Center) > 0 {
			floats.Add(y.Row(i), p.Center)
		}
	}
	switch {
	case len(p.Classes) > 0:
	case y.Cols == 1:
		return Floats("prediction", y.Data), nil
	default:
		return Lists("prediction", y), nil
	}
	classes := make([]int, y.Rows)
	for i := range classes {
		if classes[i] = floats.MaxIdx(y.Row(i)); len(p.Classes) == 2 && y.At(i, 0) > 0 {
			classes[i] = 1
		}
	}
	names, err := p.classNames()
	return names.Take(classes), err
}
