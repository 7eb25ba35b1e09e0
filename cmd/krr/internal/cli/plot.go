package cli

import (
	"cmp"
	"io"
	"slices"

	"github.com/krr-toolkit/krr/io/chart"
	"github.com/krr-toolkit/krr/schemas"
)

type plotCmd struct {
	Files  []string `arg:"" optional:"" name:"file" help:"Tables to draw (default: stdin)."`
	Title  string   `placeholder:"TEXT" help:"A heading."`
	Names  []string `placeholder:"NAME" help:"A name in the legend for each table. Tables of one name share a colour."`
	Y      []string `placeholder:"COLUMN" help:"Draw these columns, in place of the table's usual pictures."`
	X      string   `placeholder:"COLUMN" help:"The column to draw them against (default: samples, step or mode)."`
	XScale string   `placeholder:"log|linear" help:"The scale across (default: each picture's own)."`
	YScale string   `placeholder:"log|linear" help:"The scale upward."`
	XRange numbers  `placeholder:"LOW,HIGH" help:"The range across (default: all the values)."`
	YRange numbers  `placeholder:"LOW,HIGH" help:"The range upward."`
}

func (*plotCmd) Help() string {
	return `Reads result tables and picks the pictures from their kind. A curve draws its score, or else eg_fresh; --y eg draws the papers' error. Tables of one kind overlay, as do a curve and its real fits; those with the same --tag share a colour.

Writes text, or with -o an .svg, .png or .pdf picture, or an .html page that also holds the answer, the numbers and the history. It costs little more than reading the tables.

    krr plot curve.parquet
    krr plot curve.parquet trials.parquet -o curve.svg
    krr plot curve.parquet --y eg,bias,variance -o parts.png
    krr plot spectrum.parquet curve.parquet -o report.html`
}

func (c *plotCmd) Run(s *shell) error {
	chosen, err := pictureFormat(s)
	if err != nil {
		return err
	}
	if len(c.Files) == 0 {
		c.Files = []string{""}
	}
	options := s.chartOptions()
	options.Title, options.Names, options.Sources, options.X, options.Y = c.Title, c.Names, nil, c.X, c.Y
	options.XScale, options.YScale, options.XRange, options.YRange = c.XScale, c.YScale, c.XRange, c.YRange
	if err := options.Validate(len(c.Files)); err != nil {
		return usageError{err}
	}
	tables := make([]schemas.Table, len(c.Files))
	for i, path := range c.Files {
		if tables[i], err = s.read(path); err != nil {
			return err
		}
		if path == "" || path == "-" {
			path = "stdin"
		}
		options.Sources = append(options.Sources, path)
	}
	return s.save(s.Output, schemas.Table{}, func(w io.Writer, _ schemas.Table) error { return options.Write(w, chosen, tables...) })
}

// pictureFormat returns the format that was asked for, which is text unless a file is named.
func pictureFormat(s *shell) (string, error) {
	chosen := s.askedFormat()
	if chosen == "table" || extension(s.Output) == "" {
		chosen = cmp.Or(s.Format, "text")
	}
	if !slices.Contains(chart.Formats, string(chosen)) {
		return "", usagef("a picture is svg, png, pdf, html or text; end the name after -o in .svg, .png, .pdf, .html or .txt, or give one as --format")
	}
	return string(chosen), nil
}
