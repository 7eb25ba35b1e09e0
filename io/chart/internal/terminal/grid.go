package terminal

import (
	"image/color"
	"math"
	"unicode"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// grid is the characters between the axes, top row first.
type grid struct {
	width, height int
	cells         []cell
}

// cell holds a symbol, or failing that two columns of four Braille dots.
type cell struct {
	symbol, dots rune
	colour       color.NRGBA
}

func (c cell) rune() rune {
	switch {
	case c.symbol != 0:
		return c.symbol
	case c.dots != 0:
		return '⠀' + c.dots
	}
	return ' '
}

func newGrid(width, height int) grid { return grid{width, height, make([]cell, width*height)} }

func (g grid) at(x, y float64) *cell {
	if !figure.Inside(x) || !figure.Inside(y) {
		return new(cell)
	}
	return &g.cells[(g.height-1-index(y, g.height))*g.width+index(x, g.width)]
}

const bandSymbol = '░'

func (g grid) dot(x, y float64, colour color.NRGBA) {
	c := g.at(x, y)
	if c.symbol == bandSymbol {
		c.symbol = 0
	}
	if c.symbol == 0 {
		bits := [2][4]rune{{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}} // from the bottom up
		c.dots, c.colour = c.dots|bits[index(x, 2*g.width)%2][index(y, 4*g.height)%4], colour
	}
}

func (g grid) stroke(s figure.Stroke) {
	end := new(cell)
	for _, run := range s.Runs() {
		for i := run[0]; i < run[1]; i++ {
			if s.Mark.Joined() || s.Mark == figure.Band {
				g.segment(s, max(i-1, run[0]), i)
			} else {
				*g.at(s.X[i], s.Y[i]) = cell{symbol: marker(s.Style), colour: s.Colour}
			}
			if figure.Inside(s.X[i]) && figure.Inside(s.Y[i]) && !unicode.IsLetter(g.at(s.X[i], s.Y[i]).symbol) {
				end = g.at(s.X[i], s.Y[i])
			}
		}
	}
	if s.Mark.Joined() && s.Shape >= 0 { // a letter at its end tells a line without colour
		*end = cell{symbol: letter(s.Style), colour: s.Colour}
	}
}

// segment draws a line or band from its ith point to its jth.
func (g grid) segment(s figure.Stroke, i, j int) {
	length := max(math.Abs(s.X[j]-s.X[i])*float64(2*g.width), math.Abs(s.Y[j]-s.Y[i])*float64(4*g.height))
	steps := int(min(length, 1e4)) + 1
	for step := range steps + 1 {
		between := func(v []float64) float64 { return v[i] + (v[j]-v[i])*float64(step)/float64(steps) }
		x := between(s.X)
		switch column := index(x, 2*g.width); {
		case s.Mark == figure.Band:
			for row := range g.height {
				if y := (float64(row) + 0.5) / float64(g.height); y >= between(s.Low) && y <= between(s.High) {
					*g.at(x, y) = cell{symbol: bandSymbol, colour: s.Colour}
				}
			}
		case s.Mark == figure.Dashed && column%6 >= 4, s.Mark == figure.Dotted && column%2 == 1:
		default:
			g.dot(x, between(s.Y), s.Colour)
		}
	}
}

func letter(style figure.Style) rune { return 'a' + rune(style.Shape%26) }

func marker(style figure.Style) rune {
	symbols := map[figure.Mark]string{figure.Points: "●■▲◆▼", figure.Rings: "○□△◇▽", figure.Cloud: "•+×*~", figure.Band: string(bandSymbol)}
	choices := []rune(symbols[style.Mark])
	return choices[max(style.Shape, 0)%len(choices)]
}

var ramps = map[figure.Shading][]rune{
	figure.Sequential: []rune("·░▒▓█"), figure.Diverging: []rune("≡=-·░▒█"), figure.Ink: []rune(" ░▒▓█"),
}

func (g grid) shade(h *figure.Heat) {
	ramp := ramps[h.Shading]
	for i := range g.cells {
		level := h.Level((float64(i/g.width)+0.5)/float64(g.height), (float64(i%g.width)+0.5)/float64(g.width))
		if !math.IsNaN(level) {
			g.cells[i] = cell{symbol: ramp[index(level, len(ramp))], colour: h.Shading.Colour(level)}
		}
	}
}
