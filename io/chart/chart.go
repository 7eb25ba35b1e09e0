// Package chart draws tables. It picks the pictures from each table's kind,
// overlays tables that belong together, and gives the same bytes for the same input.
package chart

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/io/chart/internal/picture"
	"github.com/krr-toolkit/krr/io/chart/internal/terminal"
	"github.com/krr-toolkit/krr/schemas"
)

// Formats lists what [Write] can write.
var Formats = []string{"svg", "png", "pdf", "html", "text"}

// ErrNoPicture is wrapped by the error for a table that has no picture of its own.
var ErrNoPicture = errors.New("no picture")

// Options adjusts the pictures. The zero value is the default.
type Options struct {
	Title string
	// Names gives each table its name in the legend. Tables of one name share a colour.
	Names []string
	// Sources says where each table came from. They name tables in messages, and in the legend where nothing else tells two apart.
	Sources []string
	// X and Y choose columns for one picture, in place of the kind's own pictures. Y alone will do for most kinds.
	X string
	Y []string
	// XScale and YScale are "log", "linear", or empty for each picture's own choice.
	XScale, YScale string
	// XRange and YRange are the two ends of an axis, or nil to fit the values.
	XRange, YRange []float64
	// Width is the terminal's, 80 by default, and Colour allows escape codes. Both are for text only.
	Width  int
	Colour bool
}

// Write draws the tables in one of the [Formats].
func Write(w io.Writer, format string, tables ...schemas.Table) error {
	return Options{}.Write(w, format, tables...)
}

// Write draws the tables in one of the [Formats]. An HTML page also takes tables that have no picture, and shows their numbers.
func (o Options) Write(w io.Writer, format string, tables ...schemas.Table) error {
	if !slices.Contains(Formats, format) {
		return fmt.Errorf("cannot draw as %q; choose from %s", format, strings.Join(Formats, ", "))
	}
	if err := o.Validate(len(tables)); err != nil {
		return err
	}
	sheets := o.sheets(tables)
	for _, s := range sheets {
		if err := s.Validate(); err != nil {
			return fmt.Errorf("%s: %w", s.source, err)
		}
	}
	figures, err := o.figures(sheets, format == "html")
	if err != nil {
		return err
	}
	page := picture.Page{Heading: o.Title}
	for _, f := range figures {
		if f.Heat == nil {
			f.X, f.Y = adjusted(f.X, o.XScale, o.XRange), adjusted(f.Y, o.YScale, o.YRange)
		}
		page.Panels = append(page.Panels, f.Layout())
	}
	if format == "html" {
		return writeReport(w, page, sheets)
	}
	if len(page.Panels) == 1 && o.Title != "" {
		page.Heading, page.Panels[0].Title = "", figure.Clean(o.Title, 200)
	}
	return map[string]func(io.Writer) error{
		"svg": page.SVG, "png": page.PNG, "pdf": page.PDF,
		"text": func(w io.Writer) error { return o.writeText(w, page) },
	}[format](w)
}

func (o Options) writeText(w io.Writer, page picture.Page) error {
	screen := terminal.Screen{Width: min(max(cmp.Or(o.Width, 80), 30), 110), Colour: o.Colour}
	var panels []string
	if page.Heading != "" {
		panels = append(panels, figure.Clean(page.Heading, screen.Width)+"\n")
	}
	for _, panel := range page.Panels {
		panels = append(panels, screen.Draw(panel))
	}
	_, err := io.WriteString(w, strings.Join(panels, "\n"))
	return err
}

// Validate returns the first thing wrong with the options, for so many tables.
func (o Options) Validate(tables int) error {
	switch {
	case tables == 0:
		return errors.New("there is no table to draw")
	case o.Names != nil && len(o.Names) != tables:
		return fmt.Errorf("`Names` has %d names for %d tables; give one for each", len(o.Names), tables)
	case o.X != "" && len(o.Y) == 0:
		return errors.New("`X` needs `Y`, the columns to draw against it")
	}
	return cmp.Or(checkAxis("X", o.XScale, o.XRange), checkAxis("Y", o.YScale, o.YRange))
}

func checkAxis(name, scale string, ends []float64) error {
	switch {
	case scale != "" && scale != "log" && scale != "linear":
		return fmt.Errorf("`%sScale` is %q; choose log or linear", name, scale)
	case ends == nil:
		return nil
	case len(ends) != 2 || !(ends[0] < ends[1]) || !figure.Finite(ends[1]-ends[0]):
		return fmt.Errorf("`%sRange` needs two finite numbers, the lower first, such as 0.01,1", name)
	case scale == "log" && ends[0] <= 0:
		return fmt.Errorf("`%sRange` starts at %g, which a log scale cannot show; start above 0", name, ends[0])
	}
	return nil
}

// adjusted applies the user's scale and range. A range that reaches zero makes the axis linear.
func adjusted(axis figure.Axis, scale string, ends []float64) figure.Axis {
	if scale != "" {
		axis.Log, axis.Stretch = scale == "log", false
	}
	if ends != nil {
		axis.Min, axis.Max, axis.Log, axis.Stretch = ends[0], ends[1], axis.Log && ends[0] > 0, false
	}
	return axis
}
