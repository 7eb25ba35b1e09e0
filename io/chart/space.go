package chart

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
)

// pointsInSpace draws datasets of few features, and over the first of them the tables that have a row for each point.
func pointsInSpace(sheets []*sheet) []figure.Figure {
	results, datasets := partition(sheets, byPoint)
	var figures []figure.Figure
	for i, p := range wholes(datasets) {
		x, _ := p.Column("x")
		side := int(math.Sqrt(float64(x.Lists.Cols)))
		switch {
		case x.Lists.Cols == 1:
			figures = append(figures, alongLine(p, results)...)
		case i == 0 && len(results) > 0 && side >= 8 && side*side == x.Lists.Cols:
			figures = append(figures, extremeImages(p, side, results)...)
		case i == 0 && len(results) > 0:
			p.refusef("that joins results to %d features, only to one feature or to square images; leave the dataset out", x.Lists.Cols)
		case x.Lists.Cols == 2 || x.Lists.Cols == 3:
			figures = append(figures, inPlane(p, x.Lists))
		default:
			p.refusef(`for a dataset of %d features, only for up to 3; draw its "krr gram", "krr eigen" or "krr curve"`, x.Lists.Cols)
		}
		results = nil
	}
	return figures
}

// alongLine draws the target, the mean predictions and the measures against the only feature.
func alongLine(data part, results []*sheet) []figure.Figure {
	data = data.sortedBy("x")
	x := data.numbers("x")
	values := figure.Figure{Title: data.titled("Target"), X: axisOf("x"), Y: axisOf("y")}
	weights := figure.Figure{Title: data.titled("Measure"), X: axisOf("x"), Y: axisOf("weight")}
	if y, _ := data.Column("y"); y.Lists.Cols > 1 {
		data.refusef("of %d targets along one feature, only of one", y.Lists.Cols)
		return nil
	}
	target := figure.Series{Mark: figure.Cloud, X: x, Y: data.numbers("y")}
	for _, p := range split(results, []string{"id"}, "samples") {
		p = p.ordered(p.lookUp(data, x), 1)
		if p.kind == schemas.KindMeasure {
			weights.Series = append(weights.Series, p.series(p.lookUp(data, x), "weight", quantity{}))
			continue
		}
		values.Title, target.Group, target.Mark = "Target and mean prediction", "target", figure.Dotted
		values.Series = append(values.Series, p.series(p.lookUp(data, x), "prediction", quantity{}))
	}
	values.Series = append(values.Series, target)
	return []figure.Figure{values, weights}
}

// inPlane draws the first two features, coloured by class, or else by the target's sign.
func inPlane(data part, x schemas.Matrix) figure.Figure {
	f := figure.Figure{Title: data.titled("Dataset"), X: axisOf("first feature"), Y: axisOf("second feature")}
	y, _ := data.Column("y")
	label, labelled := data.Column("label")
	place := map[string]int{}
	for _, row := range data.rows {
		var group string
		switch {
		case labelled:
			group = label.Text(row)
		case y.Lists.Cols == 1 && y.Lists.At(row, 0) > 0:
			group = "y > 0"
		case y.Lists.Cols == 1:
			group = "y ≤ 0"
		}
		if _, ok := place[group]; !ok {
			place[group], f.Series = len(f.Series), append(f.Series, figure.Series{Group: group, Mark: figure.Cloud})
		}
		s := &f.Series[place[group]]
		s.X, s.Y = append(s.X, x.At(row, 0)), append(s.Y, x.At(row, 1))
	}
	return f
}

// extremeImages shows the points at each end of a measure, or of the error by point, as square images.
func extremeImages(data part, side int, results []*sheet) []figure.Figure {
	x, _ := data.Column("x")
	var figures []figure.Figure
	for _, p := range split(results, []string{"id"}) {
		column, ends := "weight", []string{"Heaviest points", "Lightest points"}
		if p.kind != schemas.KindMeasure {
			column, ends = "eg", []string{"Hardest points", "Easiest points"}
		}
		ranks := slices.DeleteFunc(p.largestFirst(column).lookUp(data, data.ranks()), math.IsNaN)
		if len(ranks) == 0 {
			p.refusef("of these points, whose ids are not in %s", data.source)
			continue
		}
		for _, end := range ends {
			figures = append(figures, figure.Figure{Title: p.titled(end), Heat: mosaic(x.Lists, ranks[:min(len(ranks), 30)], side)})
			slices.Reverse(ranks)
		}
	}
	return figures
}

// mosaic sets images six to a row, each on its own scale of grey. Ranks count the rows of x from 1.
func mosaic(x schemas.Matrix, ranks []float64, side int) *figure.Heat {
	const across = 6
	pitch := side + 1
	h := &figure.Heat{Rows: (len(ranks) + across - 1) / across * pitch, Cols: across * pitch, Max: 1, Shading: figure.Ink}
	h.Values = make([]float64, h.Rows*h.Cols)
	for i, rank := range ranks {
		image := x.Row(int(rank) - 1)
		least, greatest := floats.Min(image), floats.Max(image)
		for j, v := range image {
			h.Values[(i/across*pitch+j/side)*h.Cols+i%across*pitch+j%side] = (v - least) / (greatest - least)
		}
	}
	return h
}

// grams draws the kernel matrix on evenly spaced points, class by class.
func grams(sheets []*sheet) []figure.Figure {
	const most = 250
	var figures []figure.Figure
	for _, p := range wholes(sheets) {
		var order, rows []int
		for _, class := range p.by("label") {
			order = append(order, class.rows...)
		}
		for i := range min(len(order), most) {
			rows = append(rows, order[i*len(order)/min(len(order), most)])
		}
		k, _ := p.Column("k")
		position, ok := p.Column("position")
		if !ok && k.Lists.Cols != k.Lists.Rows {
			p.refusef(`for a gram table that has lost both rows and its "position" column`)
			continue
		} else if !ok {
			position = schemas.Ints("position", schemas.Sequence(p.Len()))
		}
		gram, err := schemas.GramFrom(schemas.Table{Columns: []schemas.Column{k.Take(rows), position.Take(rows)}})
		if p.fail(err); err != nil {
			continue
		}
		h := &figure.Heat{Rows: len(rows), Cols: len(rows)}
		for i := range rows {
			h.Values = append(h.Values, gram.K.Row(i)...)
		}
		h.Min, h.Max = floats.Min(h.Values), floats.Max(h.Values)
		axis := figure.Axis{Label: "point", Names: make([]string, len(rows))}
		if label, ok := p.Column("label"); ok {
			axis = classAxis(label.Take(rows))
		}
		figures = append(figures, figure.Figure{Title: p.titled("Kernel matrix"), X: axis, Y: axis, Heat: h})
	}
	return figures
}

// classAxis names each run of one label at its middle.
func classAxis(label schemas.Column) figure.Axis {
	axis := figure.Axis{Label: "point, by label", Names: make([]string, label.Len())}
	start := 0
	for i := range axis.Names {
		if i+1 == label.Len() || label.Text(i+1) != label.Text(i) {
			axis.Names[(start+i)/2], start = label.Text(i), i+1
		}
	}
	return axis
}
