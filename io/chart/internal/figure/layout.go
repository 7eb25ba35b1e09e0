package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"
)

// Layout is a figure ready to draw. Its text is clean, and its strokes hold places from 0 to 1 in place of values.
type Layout struct {
	Title   string
	X, Y    Scale
	Strokes []Stroke
	Legend  []Key
	// Notes say what the scales could not show.
	Notes []string
	Heat  *Heat
	// Shades is the scale of a heat map's colours.
	Shades Scale
}

// Style is how a series looks.
type Style struct {
	Mark   Mark
	Colour color.NRGBA
	// Shape numbers the group, to tell it without colour. It is -1 in a key that stands for every group.
	Shape int
	// Marked puts the shape along a line, where colours are too many to tell apart.
	Marked bool
}

// Stroke is a placed series. A point that cannot be shown is NaN, and bars stop at the edge.
type Stroke struct {
	Style
	X, Y, Low, High []float64
}

// mostBands is the most groups whose bands can be seen through one another.
const mostBands = 4

// layers puts bands under lines, and lines under points.
var layers = map[Mark]int{Band: -2, Cloud: -1, Points: 1, Rings: 1}

// Layout settles the figure's scales, colours and legend.
func (f Figure) Layout() Layout {
	series := slices.DeleteFunc(slices.Clone(f.Series), Series.Empty)
	var groups []string
	for _, s := range series {
		if !slices.Contains(groups, s.Group) {
			groups = append(groups, s.Group)
		}
	}
	if len(groups) > mostBands {
		series = slices.DeleteFunc(series, func(s Series) bool { return s.Mark == Band })
	}
	xs, ys := values(series, f.X)
	f.Y.downward = f.Heat != nil
	l := Layout{Title: Clean(f.Title, 120), X: newScale(f.X, xs), Y: newScale(f.Y, ys), Heat: f.Heat}
	if f.Heat != nil {
		l.Shades = newScale(Axis{Min: f.Heat.Min, Max: f.Heat.Max}, []float64{f.Heat.Min})
	}
	for _, note := range f.Notes {
		l.Notes = append(l.Notes, Clean(note, 90))
	}
	if len(groups) == 1 && groups[0] != "" {
		l.Title = Clean(strings.TrimPrefix(f.Title+": "+groups[0], ": "), 120)
	}
	omitted := map[string]int{}
	for _, s := range series {
		if s.Mark == Cloud && len(xs) < 100 {
			s.Mark = Points
		}
		shape := slices.Index(groups, s.Group)
		style := Style{s.Mark, groupColour(shape, len(groups)), shape, s.Mark == Line && len(groups) > len(palettes[0])}
		if len(groups) == 1 {
			style.Colour, style.Shape = groupColour(s.Tone, 1), toneRank(series, s)
		} else if s.Shared {
			style.Colour, style.Shape = neutral, -1
		}
		l.Strokes = append(l.Strokes, l.place(s, style, omitted))
	}
	l.addLegend(series, groups)
	slices.SortStableFunc(l.Strokes, func(a, b Stroke) int { return cmp.Compare(layers[a.Mark], layers[b.Mark]) })
	if f.X.fixed() || f.Y.fixed() { // the user asked for that
		delete(omitted, offAxes)
	}
	l.addNotes(omitted)
	return l
}

// toneRank numbers a series by its tone, among the lines or among the points.
func toneRank(series []Series, of Series) int {
	var tones []int
	for _, s := range series {
		if (s.Mark > Band) == (of.Mark > Band) && !slices.Contains(tones, s.Tone) {
			tones = append(tones, s.Tone)
		}
	}
	return slices.Index(tones, of.Tone)
}

// Empty reports whether the series has no value at all.
func (s Series) Empty() bool {
	for i := range s.X {
		if !math.IsNaN(s.X[i]) && !math.IsNaN(s.Y[i]) && (s.Mark != Band || s.Low != nil && s.Low[i] < s.High[i]) {
			return false
		}
	}
	return true
}

// values returns what the two axes should hold.
func values(series []Series, across Axis) (xs, ys []float64) {
	var aside []float64
	for _, s := range series {
		for i, y := range s.Y {
			if math.IsNaN(y) || math.IsNaN(s.X[i]) || across.fixed() && (s.X[i] < across.Min || s.X[i] > across.Max) {
				continue
			}
			if xs = append(xs, s.X[i]); s.Aside {
				aside = append(aside, y)
				continue
			}
			ys = append(ys, y)
			if s.Low != nil { // a bar that nearly reaches zero would flatten a logarithmic axis
				ys = append(ys, max(s.Low[i], y-0.8*math.Abs(y)), s.High[i])
			}
		}
	}
	least, _ := Scale{log: true}.extent(ys)
	for _, y := range aside {
		if Finite(least) && y > 0 {
			y = max(y, math.Pow(10, least)/2)
		}
		ys = append(ys, y)
	}
	return xs, ys
}

// The reasons why a value is not shown.
const (
	infinite    = "infinite"
	notPositive = "zero or negative"
	offAxes     = "off the axes"
)

func (l Layout) place(s Series, style Style, omitted map[string]int) Stroke {
	stroke := Stroke{Style: style}
	for i := range s.X {
		x, y := l.X.Place(s.X[i]), l.Y.Place(s.Y[i])
		switch {
		case math.IsNaN(s.X[i]) || math.IsNaN(s.Y[i]) || s.Mark == Band || s.Aside:
		case math.IsInf(s.X[i], 0) || math.IsInf(s.Y[i], 0):
			omitted[infinite]++
		case !Finite(x) || !Finite(y):
			omitted[notPositive]++
		case !Inside(x) || !Inside(y):
			omitted[offAxes]++
		}
		if !Finite(x) || !Finite(y) || !s.Mark.Joined() && s.Mark != Band && (!Inside(x) || !Inside(y)) {
			x, y = math.NaN(), math.NaN()
		}
		stroke.X, stroke.Y = append(stroke.X, x), append(stroke.Y, y)
		if s.Low != nil {
			stroke.Low, stroke.High = append(stroke.Low, l.Y.clamp(s.Low[i])), append(stroke.High, l.Y.clamp(s.High[i]))
		}
	}
	return stroke
}

// clamp places the end of a bar, at the edge if it lies beyond.
func (s Scale) clamp(v float64) float64 {
	if s.log && v <= 0 {
		return 0
	}
	return min(max(s.Place(v), 0), 1)
}

// Runs returns the stretches [from, to) of the stroke that have no gap.
func (s Stroke) Runs() [][2]int {
	var runs [][2]int
	for i, x := range s.X {
		switch last := len(runs) - 1; {
		case math.IsNaN(x) || s.Mark == Band && math.IsNaN(s.Low[i]+s.High[i]):
		case last >= 0 && runs[last][1] == i:
			runs[last][1]++
		default:
			runs = append(runs, [2]int{i, i + 1})
		}
	}
	return runs
}
