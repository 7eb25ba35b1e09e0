// Package terminal draws laid-out figures in text, with Braille dots for lines.
package terminal

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// Screen is where figures are drawn.
type Screen struct {
	Width  int
	Colour bool
}

const height = 16 // lines between the axes

// Draw returns the figure as lines of text, none wider than the screen.
func (s Screen) Draw(l figure.Layout) string {
	if l.Heat == nil && l.Strokes == nil { // there is only something to say
		return s.fit(strings.Join(l.Notes, " ")) + "\n"
	}
	labels, indent := make([]string, height), 0
	for _, tick := range l.Y.Ticks {
		if tick.Label != "" {
			labels[height-1-index(tick.At, height)] = runewidth.Truncate(tick.Label, s.Width/3, "…")
			indent = max(indent, min(runewidth.StringWidth(tick.Label), s.Width/3))
		}
	}
	g := newGrid(s.Width-indent-2, height)
	if l.Heat != nil {
		g = newGrid(min(g.width, 3*height), height)
		g.shade(l.Heat)
	}
	for _, stroke := range l.Strokes {
		g.stroke(stroke)
	}

	lines := []string{s.fit(l.Title)}
	if l.Y.Label != "" {
		lines = append(lines, s.fit(l.Y.Label))
	}
	for y, label := range labels {
		line := runewidth.FillLeft(label, indent) + " │"
		if label != "" {
			line = runewidth.FillLeft(label, indent) + " ┤"
		}
		for _, c := range g.cells[y*g.width:][:g.width] {
			line += s.paint(string(c.rune()), c.colour)
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	for _, line := range xAxis(l.X, g.width+1) {
		lines = append(lines, strings.TrimRight(strings.Repeat(" ", indent+1)+line, " "))
	}
	lines = append(lines, s.legend(l)...)
	for _, note := range l.Notes {
		lines = append(lines, s.fit(note))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (s Screen) fit(text string) string { return runewidth.Truncate(text, s.Width, "…") }

// paint colours text with the nearest of the 256 colours that terminals share. Greys keep the terminal's own.
func (s Screen) paint(text string, c color.NRGBA) string {
	if !s.Colour || c.R == c.G && c.G == c.B {
		return text
	}
	level := func(v uint8) int { return max(int(v)-35, 0) / 40 }
	return fmt.Sprintf("\x1b[38;5;%dm%s\x1b[0m", 16+36*level(c.R)+6*level(c.G)+level(c.B), text)
}

// xAxis returns the rule, as many tick labels as fit, and the axis label.
func xAxis(scale figure.Scale, width int) []string {
	rule, labels := []rune("└"+strings.Repeat("─", width-1)), ""
	for _, tick := range scale.Ticks {
		at, size := 1+index(tick.At, width-1), runewidth.StringWidth(tick.Label)
		start := min(max(at-size/2, 0), width-size)
		if size > 0 && (start > runewidth.StringWidth(labels) || labels == "" && start >= 0) {
			rule[at], labels = '┬', runewidth.FillRight(labels, start)+tick.Label
		}
	}
	label := runewidth.Truncate(scale.Label, width, "…")
	return []string{string(rule), labels, runewidth.FillLeft(label, (width+runewidth.StringWidth(label))/2)}
}

// legend wraps the keys to the screen's width.
func (s Screen) legend(l figure.Layout) []string {
	if l.Heat != nil && l.Heat.Shading != figure.Ink {
		return []string{s.fit(figure.Number(l.Heat.Min, 3) + " " + string(ramps[l.Heat.Shading]) + " " + figure.Number(l.Heat.Max, 3))}
	}
	var lines []string
	used := s.Width
	for _, key := range l.Legend {
		swatch := ""
		for _, style := range key.Styles {
			swatch += sample(style)
		}
		swatch = runewidth.Truncate(swatch, 8, "")
		label := runewidth.Truncate(key.Label, s.Width-runewidth.StringWidth(swatch)-1, "…")
		entry, size := s.paint(swatch, key.Styles[0].Colour)+" "+label, runewidth.StringWidth(swatch+" "+label)
		if used += 3 + size; used > s.Width {
			lines, used = append(lines, entry), size
		} else {
			lines[len(lines)-1] += "   " + entry
		}
	}
	return lines
}

func sample(style figure.Style) string {
	lines := map[figure.Mark]string{figure.Line: "⠒⠒", figure.Dashed: "⠒ ⠒", figure.Dotted: "⠂⠂"}
	switch {
	case style.Mark.Joined() && style.Shape >= 0:
		return lines[style.Mark] + string(letter(style))
	case style.Mark.Joined():
		return lines[style.Mark]
	}
	return string(marker(style))
}

// index returns which of n cells holds a place from 0 to 1.
func index(place float64, n int) int { return min(max(int(math.Floor(place*float64(n))), 0), n-1) }
