package picture

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// strokes is a plot.Plotter for a layout's grid and series.
type strokes figure.Layout

func (l strokes) Plot(c draw.Canvas, _ *plot.Plot) {
	grid := draw.LineStyle{Color: gridColour, Width: 0.5}
	for _, tick := range l.X.Ticks {
		if tick.Label != "" {
			c.StrokeLine2(grid, c.X(tick.At), c.Min.Y, c.X(tick.At), c.Max.Y)
		}
	}
	for _, tick := range l.Y.Ticks {
		if tick.Label != "" {
			c.StrokeLine2(grid, c.Min.X, c.Y(tick.At), c.Max.X, c.Y(tick.At))
		}
	}
	for _, s := range l.Strokes {
		drawStroke(c, s)
	}
}

func drawStroke(c draw.Canvas, s figure.Stroke) {
	drawn := map[[2]int]bool{}
	for _, run := range s.Runs() {
		from, to := run[0], run[1]
		switch {
		case s.Mark == figure.Band:
			drawBand(c, s, from, to)
		case s.Mark.Joined() && to-from > 1:
			line := draw.LineStyle{Color: s.Colour, Width: 1.6, Dashes: dashes[s.Mark]}
			c.StrokeLines(line, c.ClipLinesXY(path(c, s.X[from:to], s.Y[from:to]))...)
			drawShapes(c, s, from, to)
		default:
			for i := from; i < to; i++ {
				at := vg.Point{X: c.X(s.X[i]), Y: c.Y(s.Y[i])}
				// A dot that another hides would only swell the file.
				if cell := [2]int{int(at.X / 1.5), int(at.Y / 1.5)}; !drawn[cell] && figure.Inside(s.X[i]) && figure.Inside(s.Y[i]) {
					drawn[cell] = s.Mark == figure.Cloud
					drawBar(c, s, i)
					drawMarker(c, s.Style, at)
				}
			}
		}
	}
}

// drawShapes puts a marked line's shape on its last point, and on about four more that its neighbours leave free.
func drawShapes(c draw.Canvas, s figure.Stroke, from, to int) {
	stride := max((to-from)/4, 1)
	for i := from; s.Marked && i < to; i++ {
		if (i == to-1 || (i+s.Shape)%stride == 0) && figure.Inside(s.X[i]) && figure.Inside(s.Y[i]) {
			drawMarker(c, s.Style, vg.Point{X: c.X(s.X[i]), Y: c.Y(s.Y[i])})
		}
	}
}

var dashes = map[figure.Mark][]vg.Length{figure.Dashed: {5, 3}, figure.Dotted: {1.5, 2}}

// path returns the points on the canvas, less those too near the last to be seen.
func path(c draw.Canvas, x, y []float64) []vg.Point {
	var points []vg.Point
	for i := range x {
		at := vg.Point{X: c.X(x[i]), Y: c.Y(y[i])}
		if i > 0 && i < len(x)-1 {
			if step := at.Sub(points[len(points)-1]); step.Dot(step) < 0.5 {
				continue
			}
		}
		points = append(points, at)
	}
	return points
}

func drawBand(c draw.Canvas, s figure.Stroke, from, to int) {
	if to-from == 1 {
		drawBar(c, s, from)
		return
	}
	outline, upper := path(c, s.X[from:to], s.Low[from:to]), path(c, s.X[from:to], s.High[from:to])
	for i := range upper {
		outline = append(outline, upper[len(upper)-1-i])
	}
	s.Colour.A = 46
	c.FillPolygon(s.Colour, c.ClipPolygonX(outline))
}

func drawBar(c draw.Canvas, s figure.Stroke, i int) {
	if s.Low != nil && s.Low[i] < s.High[i] && figure.Inside(s.X[i]) {
		c.StrokeLine2(draw.LineStyle{Color: s.Colour, Width: 0.8}, c.X(s.X[i]), c.Y(s.Low[i]), c.X(s.X[i]), c.Y(s.High[i]))
	}
}

// shapes are regular polygons: a circle, a square, a triangle, a diamond and a triangle on its point.
var shapes = []struct {
	corners      int
	turn, radius float64
}{{12, 0, 2.6}, {4, 0.125, 3.2}, {3, 0.25, 3.6}, {4, 0, 3.3}, {3, 0.75, 3.6}}

func drawMarker(c draw.Canvas, style figure.Style, at vg.Point) {
	shape := shapes[max(style.Shape, 0)%len(shapes)]
	switch style.Mark {
	case figure.Cloud:
		shape.radius, shape.corners = shape.radius/2, min(shape.corners, 6)
	case figure.Rings:
		shape.radius *= 1.7
	}
	corners := make([]vg.Point, shape.corners)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * (shape.turn + float64(i)/float64(shape.corners)))
		corners[i] = at.Add(vg.Point{X: vg.Length(shape.radius * cos), Y: vg.Length(shape.radius * sin)})
	}
	if style.Mark == figure.Rings {
		c.StrokeLines(draw.LineStyle{Color: style.Colour, Width: 0.9}, append(corners, corners[0]))
		return
	}
	c.FillPolygon(style.Colour, corners)
}
