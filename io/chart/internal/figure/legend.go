package figure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Key is an entry of the legend.
type Key struct {
	Label  string
	Styles []Style
}

// maxKeys is the most groups that a legend names.
const maxKeys = 30

// addLegend gives each group a key in its colour, and each quantity one in its mark.
func (l *Layout) addLegend(series []Series, groups []string) {
	add := func(label string, style Style) {
		i := slices.IndexFunc(l.Legend, func(k Key) bool { return k.Label == label })
		if i < 0 {
			i, l.Legend = len(l.Legend), append(l.Legend, Key{Label: label})
		}
		if !slices.Contains(l.Legend[i].Styles, style) {
			l.Legend[i].Styles = append(l.Legend[i].Styles, style)
		}
	}
	stride := (len(groups) + maxKeys - 1) / maxKeys
	if stride > 1 {
		l.Notes = append(l.Notes, fmt.Sprintf("The legend names one in %d of the %d series.", stride, len(groups)))
	}
	for i, s := range series {
		style := l.Strokes[i].Style
		if style.Mark.Joined() && s.Quantity != "" {
			style.Mark, style.Marked = Line, len(groups) > len(palettes[0])
		}
		if len(groups) > 1 && style.Shape%stride == 0 && s.Mark != Band && !s.Shared {
			add(Clean(cmp.Or(s.Group, "(unnamed)"), 60), style)
		}
	}
	for i, s := range series {
		style := l.Strokes[i].Style
		if len(groups) > 1 {
			style.Colour, style.Shape, style.Marked = neutral, -1, false
		}
		if s.Quantity != "" {
			add(Clean(s.Quantity, 60), style)
		}
	}
}

func (l *Layout) addNotes(omitted map[string]int) {
	var counts []string
	for _, reason := range []string{infinite, notPositive, offAxes} {
		if n := omitted[reason]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, reason))
		}
	}
	if counts != nil {
		l.Notes = append(l.Notes, "Values not shown: "+strings.Join(counts, ", ")+".")
	}
}

// Clean makes text safe to draw: one line without control characters, cut in the middle if longer than limit.
func Clean(text string, limit int) string {
	runes := []rune(text)
	for i, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[i] = ' '
		}
	}
	if len(runes) > limit {
		return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
	}
	return string(runes)
}
