package picture

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// The legend lies under the axes, where it can hide no data.
const (
	lineHeight  vg.Length = 14
	legendSize  vg.Length = 9.5
	swatchWidth vg.Length = 22
	legendWidth           = panelWidth - 2*padding
)

// keyWidth returns the room that a key takes. Those of marked lines are many, so they all take the same, and form columns.
func keyWidth(l figure.Layout, key figure.Key) vg.Length {
	width := textStyle(legendSize).Width(key.Label)
	for _, other := range l.Legend {
		if key.Styles[0].Marked && other.Styles[0].Marked {
			width = max(width, textStyle(legendSize).Width(other.Label))
		}
	}
	return min(swatchWidth+16+width, legendWidth)
}

// legendLines wraps the keys to the panel's width. The quantities start a line of their own after the groups.
func legendLines(l figure.Layout) [][]figure.Key {
	var lines [][]figure.Key
	var used vg.Length
	for i, key := range l.Legend {
		if i == 0 || used+keyWidth(l, key) > legendWidth || key.Styles[0].Shape < 0 && l.Legend[i-1].Styles[0].Shape >= 0 {
			lines, used = append(lines, nil), 0
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], key)
		used += keyWidth(l, key)
	}
	return lines
}

func drawLegend(panel draw.Canvas, l figure.Layout) {
	y := panel.Min.Y - lineHeight*0.8
	for _, line := range legendLines(l) {
		x := panel.Center().X
		for _, key := range line {
			x -= keyWidth(l, key) / 2
		}
		for _, key := range line {
			swatch := draw.Canvas{Canvas: panel.Canvas, Rectangle: vg.Rectangle{
				Min: vg.Point{X: x, Y: y - 4}, Max: vg.Point{X: x + swatchWidth, Y: y + 4},
			}}
			for _, style := range key.Styles {
				if style.Marked {
					drawMarker(swatch, style, swatch.Center())
					style.Marked = false
				}
				drawStroke(swatch, sample(style))
			}
			style, label := fitted(key.Label, legendSize, legendWidth-swatchWidth-4)
			panel.FillText(style, vg.Point{X: x + swatchWidth + 4, Y: y + 1}, label)
			x += keyWidth(l, key)
		}
		y -= lineHeight
	}
	for _, note := range l.Notes {
		style := textStyle(8.5)
		style.Color, style.XAlign = faintColour, draw.XCenter
		panel.FillText(style, vg.Point{X: panel.Center().X, Y: y}, note)
		y -= lineHeight
	}
}

// sample returns a stroke that shows a style in a swatch.
func sample(style figure.Style) figure.Stroke {
	if style.Mark.Joined() || style.Mark == figure.Band {
		return figure.Stroke{Style: style, X: []float64{0, 1}, Y: []float64{0.5, 0.5}, Low: []float64{0, 0}, High: []float64{1, 1}}
	}
	return figure.Stroke{Style: style, X: []float64{0.5}, Y: []float64{0.5}}
}
