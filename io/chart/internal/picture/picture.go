// Package picture draws laid-out figures with gonum/plot, as SVG, PNG or PDF.
package picture

import (
	"bytes"
	"image/color"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// Sizes, in points.
const (
	panelWidth, panelHeight vg.Length = 400, 280
	padding                 vg.Length = 10
	headingHeight           vg.Length = 28
)

var (
	inkColour   = color.Gray{Y: 0x22}
	faintColour = color.Gray{Y: 0x66}
	gridColour  = color.Gray{Y: 0xE8}
)

// Page is figures in a grid, under a heading if it has one.
type Page struct {
	Heading string
	Panels  []figure.Layout
}

// SVG writes the page as one svg element, which can stand alone or inside HTML.
func (p Page) SVG(w io.Writer) error {
	canvas := vgsvg.New(p.size())
	p.draw(draw.New(canvas))
	var buf bytes.Buffer
	if _, err := canvas.WriteTo(&buf); err != nil {
		return err
	}
	_, svg, _ := strings.Cut(buf.String(), "<svg")
	// vgsvg names no second font, and its images have the wrong type and do not fill their place.
	// Quotes in text are escaped, so no label can match.
	_, err := strings.NewReplacer(
		`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal`,
		`"font-family:Liberation Sans,Arial,Helvetica,sans-serif`,
		`xlink:href="data:image/jpg`, `preserveAspectRatio="none" xlink:href="data:image/png`,
	).WriteString(w, "<svg"+svg)
	return err
}

// PNG writes the page at two pixels to the point.
func (p Page) PNG(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(p.size()), vgimg.UseDPI(144))
	p.draw(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// PDF writes the page with its font embedded.
func (p Page) PDF(w io.Writer) error {
	canvas := newPDF(p.size())
	p.draw(draw.New(canvas))
	return canvas.doc.Output(w)
}

// rows splits the panels into rows of two, or of three where that fills the grid better.
func (p Page) rows() [][]figure.Layout {
	columns := 2
	if n := len(p.Panels); n%3 == 0 || n > 4 {
		columns = 3
	}
	var rows [][]figure.Layout
	for rest := p.Panels; len(rest) > 0; rest = rest[min(columns, len(rest)):] {
		rows = append(rows, rest[:min(columns, len(rest))])
	}
	return rows
}

// footHeight returns the room that a row's longest legend needs.
func footHeight(row []figure.Layout) (height vg.Length) {
	for _, l := range row {
		height = max(height, lineHeight*vg.Length(len(legendLines(l))+len(l.Notes)))
	}
	return height
}

func (p Page) size() (width, height vg.Length) {
	if p.Heading != "" {
		height = headingHeight
	}
	for _, row := range p.rows() {
		width = max(width, panelWidth*vg.Length(len(row)))
		height += panelHeight + footHeight(row)
	}
	return width, height
}

func (p Page) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	top := c.Max.Y
	if p.Heading != "" {
		style, heading := fitted(figure.Clean(p.Heading, 200), 14, c.Size().X-2*padding)
		style.XAlign = draw.XCenter
		c.FillText(style, vg.Point{X: c.Center().X, Y: top - headingHeight*0.6}, heading)
		top -= headingHeight
	}
	for _, row := range p.rows() {
		for i, l := range row {
			left := panelWidth * vg.Length(i)
			panel := draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{
				Min: vg.Point{X: left + padding, Y: top - panelHeight + padding},
				Max: vg.Point{X: left + panelWidth - padding, Y: top - padding},
			}}
			drawPanel(panel, l)
			drawLegend(panel, l)
		}
		top -= panelHeight + footHeight(row)
	}
}

func drawPanel(c draw.Canvas, l figure.Layout) {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle, p.Title.Text = fitted(l.Title, 12, c.Size().X)
	p.Title.TextStyle.XAlign, p.Title.TextStyle.YAlign, p.Title.Padding = draw.XCenter, draw.YTop, 6
	room := c.Size().Sub(vg.Point{X: 50, Y: 50})
	if l.Heat != nil {
		room.X -= 2 * shadesWidth
	}
	setAxis(&p.X, l.X, room.X, textStyle(9.5).Width)
	setAxis(&p.Y, l.Y, room.Y, func(string) vg.Length { return 8 })
	switch {
	case l.Heat == nil && l.Strokes == nil: // only notes
		p.HideAxes()
	case l.Heat == nil:
		p.Add(strokes(l))
	case l.Heat.Shading == figure.Ink:
		p.HideAxes()
		p.Add(heat(l))
	default:
		c = draw.Crop(c, 25, -shadesWidth-25, 0, 0)
		p.Add(heat(l))
	}
	p.Draw(c)
}

// setAxis makes an axis run from 0 to 1, as the layout's places do. It leaves out tick labels that would collide.
func setAxis(axis *plot.Axis, scale figure.Scale, length vg.Length, extent func(label string) vg.Length) {
	axis.Min, axis.Max, axis.Padding = 0, 1, 0
	style, label := fitted(scale.Label, 10.5, length)
	axis.Label.Text, axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = label, style.Font, inkColour, 4
	axis.Tick.Label.Font, axis.Tick.Label.Color, axis.Tick.Length = sans(9.5), inkColour, 5
	axis.Color, axis.Tick.Color = faintColour, faintColour
	var ticks plot.ConstantTicks
	last := figure.Tick{At: math.Inf(-1)}
	for _, tick := range scale.Ticks {
		if vg.Length(math.Abs(tick.At-last.At))*length < (extent(tick.Label)+extent(last.Label))/2+3 {
			tick.Label = ""
		}
		if tick.Label != "" {
			last = tick
		}
		ticks = append(ticks, plot.Tick{Value: tick.At, Label: tick.Label})
	}
	axis.Tick.Marker = ticks
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: inkColour, Font: sans(size), YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
}

// fitted shrinks a text by up to a fifth, and then cuts it, until it fits a width.
func fitted(label string, size, width vg.Length) (text.Style, string) {
	style := textStyle(size)
	if need := style.Width(label); need > width {
		style.Font.Size = vg.Length(math.Floor(float64(size*max(0.8, width/need))*2) / 2)
	}
	cut := label
	for limit := len([]rune(label)); style.Width(cut) > width; limit-- {
		cut = figure.Clean(label, limit)
	}
	return style, cut
}
