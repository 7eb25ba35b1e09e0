package terminal

import (
	"regexp"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

func TestPointsLieAtTheirTicks(t *testing.T) {
	decades := figure.Axis{Log: true}
	text := Screen{Width: 60}.Draw(figure.Figure{X: decades, Y: decades, Series: []figure.Series{
		{Mark: figure.Points, X: []float64{1, 1000}, Y: []float64{1, 0.001}},
	}}.Layout())
	for _, want := range []string{`(?m)^ +1 ┤ {1,2}●$`, `(?m)^0.001 ┤ {50,}●$`} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no line matches %s in\n%s", want, text)
		}
	}
}

func TestLinesThatMeetKeepTheirLetters(t *testing.T) {
	layout := figure.Figure{Series: []figure.Series{
		{Group: "1", X: []float64{0, 1}, Y: []float64{1, 0}},
		{Group: "2", X: []float64{0, 1}, Y: []float64{2, 0}},
	}}.Layout()
	plain := Screen{Width: 60}.Draw(layout)
	if strings.Count(plain, "a") != 2 || strings.Count(plain, "b") != 2 {
		t.Errorf("want each letter on its line and in the legend:\n%s", plain)
	}
	coloured := Screen{Width: 60, Colour: true}.Draw(layout)
	if coloured == plain || regexp.MustCompile("\x1b[^m]*m").ReplaceAllString(coloured, "") != plain {
		t.Errorf("colour should add escape codes and nothing else:\n%s", coloured)
	}
}
