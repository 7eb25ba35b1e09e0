package picture

import (
	"image"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// shadesWidth is the room for the colour scale, to the right of a heat map.
const shadesWidth vg.Length = 60

// heat is a plot.Plotter for a layout's heat map.
type heat figure.Layout

func (l heat) Plot(c draw.Canvas, _ *plot.Plot) {
	if l.Heat.Shading == figure.Ink { // images keep their square pixels
		cell := min(c.Size().X/vg.Length(l.Heat.Cols), c.Size().Y/vg.Length(l.Heat.Rows))
		spare := c.Size().Sub(vg.Point{X: cell * vg.Length(l.Heat.Cols), Y: cell * vg.Length(l.Heat.Rows)}).Scale(0.5)
		c = draw.Crop(c, spare.X, -spare.X, spare.Y, -spare.Y)
		c.DrawImage(c.Rectangle, raster(l.Heat))
		return
	}
	c.DrawImage(c.Rectangle, raster(l.Heat))

	shades := figure.Heat{Rows: 100, Cols: 1, Max: 99, Shading: l.Heat.Shading}
	for i := range shades.Rows {
		shades.Values = append(shades.Values, shades.Max-float64(i))
	}
	bar := draw.Crop(c, c.Size().X+10, 20, 0, 0)
	bar.DrawImage(bar.Rectangle, raster(&shades))
	for _, tick := range l.Shades.Ticks {
		y := bar.Y(tick.At)
		bar.StrokeLine2(draw.LineStyle{Color: faintColour, Width: 0.5}, bar.Max.X, y, bar.Max.X+3, y)
		bar.FillText(textStyle(9.5), vg.Point{X: bar.Max.X + 5, Y: y + 1}, tick.Label)
	}
}

// raster gives each cell a block of pixels, so that viewers which smooth images leave the cells sharp.
func raster(h *figure.Heat) image.Image {
	block := (499 + max(h.Rows, h.Cols)) / max(h.Rows, h.Cols)
	width, height := h.Cols*block, h.Rows*block
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			level := h.Level((float64(y)+0.5)/float64(height), (float64(x)+0.5)/float64(width))
			img.SetNRGBA(x, y, h.Shading.Colour(level))
		}
	}
	return img
}
