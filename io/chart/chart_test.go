package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"github.com/krr-toolkit/krr/schemas"
)

// undefined finds a coordinate that is no number.
var undefined = regexp.MustCompile(` [dxy]="[^"]*(NaN|Inf)`)

func render(t *testing.T, o Options, format string, tables ...schemas.Table) string {
	t.Helper()
	var out strings.Builder
	if err := o.Write(&out, format, tables...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// svgText returns the text of an SVG file, which must be well-formed.
func svgText(t *testing.T, svg string) []string {
	t.Helper()
	var found []string
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			found = append(found, string(text))
		}
	}
}

func TestEveryPictureIsWellFormedAndFitsTheTerminal(t *testing.T) {
	for name, tables := range gallery() {
		t.Run(name, func(t *testing.T) {
			svg := render(t, Options{}, "svg", tables...)
			if len(svgText(t, svg)) == 0 || undefined.MatchString(svg) {
				t.Errorf("the picture is empty or has undefined coordinates:\n%s", svg)
			}
			for _, width := range []int{30, 80} {
				text := render(t, Options{Width: width}, "text", tables...)
				for line := range strings.Lines(text) {
					if runewidth.StringWidth(line) > width || strings.Contains(line, "\x1b") {
						t.Errorf("width %d: %q is too wide or holds an escape code", width, line)
					}
				}
			}
		})
	}
}

func TestSameTablesGiveSameBytes(t *testing.T) {
	tables := slices.Concat(gallery()["awkward"], gallery()["overlap"], gallery()["gram"])
	for _, format := range Formats {
		first := render(t, Options{Title: "λ"}, format, tables...)
		if first != render(t, Options{Title: "λ"}, format, tables...) {
			t.Errorf("%s differs from run to run", format)
		}
		if format == "pdf" && !strings.Contains(first, "/CreationDate (D:1970") {
			t.Error("the PDF carries a date")
		}
	}
}

func TestTablesAreLeftUnchanged(t *testing.T) {
	drawn, fresh := gallery(), gallery()
	for _, name := range slices.Sorted(maps.Keys(drawn)) {
		render(t, Options{}, "text", drawn[name]...)
		for i, table := range drawn[name] {
			for j, c := range table.Columns {
				for row := range c.Len() {
					if got, want := c.Text(row), fresh[name][i].Columns[j].Text(row); got != want {
						t.Errorf("%s: %s changed from %s to %s", name, c.Name, want, got)
					}
				}
			}
		}
	}
}

// A user may drop any column or row, and leave any number in any cell.
func TestEditedTablesAreDrawnOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := v(0, -1, null, inf, -inf, 1e308, -1e308, 5e-324, 0.5)
	for range 4 {
		originals := gallery()
		for _, name := range slices.Sorted(maps.Keys(originals)) {
			tables := originals[name]
			for i, table := range tables {
				rows := random.Perm(table.Len())[:1+random.IntN(table.Len())]
				tables[i].Columns = nil
				for _, c := range table.Columns {
					if c = c.Take(rows); c.Type == schemas.Float && random.IntN(2) == 0 {
						c.Floats[random.IntN(len(rows))] = odd[random.IntN(len(odd))]
					}
					if random.IntN(10) > 0 {
						tables[i].Columns = append(tables[i].Columns, c)
					}
				}
			}
			for _, format := range []string{"text", "svg", "html"} {
				if format != "text" && slices.Contains(texts("overlap", "gram", "images"), name) {
					continue // rasters are slow to encode
				}
				var out strings.Builder
				if err := Write(&out, format, tables...); (err == nil) != (out.Len() > 0) || undefined.MatchString(out.String()) {
					t.Fatalf("%s as %s: error %v for %v, with output\n%s", name, format, err, tables, out.String())
				}
			}
		}
	}
}

func TestPNGDecodes(t *testing.T) {
	img, err := png.Decode(bytes.NewReader([]byte(render(t, Options{}, "png", gallery()["one row"]...))))
	if err != nil || img.Bounds().Dx() != 800 {
		t.Fatalf("got %v, %v; want an image 800 pixels wide", img, err)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = `<b>=1+1 $x$ "&`
	table := tableOf("samples", v(1, 1), "eg", v(1, 2), "tag", texts(text, "other"))
	table.History = schemas.History{{Command: "ingest", Options: map[string]string{"label": text}, Summary: text + ": 2 rows", Answer: text, Warnings: []string{text}}}
	o := Options{Title: text, Sources: []string{text}}
	if found := svgText(t, render(t, o, "svg", table)); !slices.Contains(found, text) {
		t.Errorf("the SVG's text is %q, without %q", found, text)
	}
	if page := render(t, o, "html", table); strings.Contains(page, "<b>") || !strings.Contains(page, "&lt;b&gt;") {
		t.Errorf("the page takes a label for markup:\n%s", page)
	}
}

func TestPageHoldsPicturesNumbersAndHistory(t *testing.T) {
	curve := tableOf("samples", v(123456), "eg", v(0.123456789))
	curve.History = schemas.History{{Command: "curve", Options: map[string]string{"ridge": "0.5"}}}
	page := render(t, Options{}, "html", curve, tableOf("id", v(7), "label", texts("no picture")))
	for _, want := range []string{"<svg", "<td>123456</td><td>0.12346</td>", "krr curve --ridge 0.5", "<td>no picture</td>"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(page, " src=") || strings.Contains(page, `href="http`) {
		t.Error("the page needs another file")
	}
}

func TestPageOpensWithTheAnswer(t *testing.T) {
	curve := scored("auc", v(0.5, 0.6, 0.7, 0.8), "gamma", v(0, 0, 0, 0))
	curve.History = schemas.History{
		{Command: "ingest", Options: map[string]string{"label": "type"}, Summary: "cells: 2024.csv: 1,000 rows; 3 features: 2 more", Warnings: []string{"Mind the gaps"}},
		{Command: "run", Answer: "It is 0.99."}}
	page := render(t, Options{}, "html", curve)
	for _, next := range []string{"<h1>Learning curve: type in cells: 2024.csv</h1>", "It is 0.99.", "Mind the gaps", "<svg", "<th>score</th>", "<dt>baseline</dt>", "<th>gamma</th>", "<dt>gamma</dt>"} {
		var found bool
		if _, page, found = strings.Cut(page, next); !found {
			t.Fatalf("%q is missing or out of order", next)
		}
	}
}

func TestRefusals(t *testing.T) {
	curve := tableOf("samples", v(1), "eg", v(1))
	for want, c := range map[string]struct {
		options Options
		table   schemas.Table
	}{
		"without rows":                {table: tableOf("samples", v(), "eg", v())},
		`"eg" has 1 rows`:             {table: tableOf("samples", v(1, 2), "eg", v(1))},
		"only nulls":                  {table: tableOf("samples", v(1), "eg", v(null))},
		`"eg" holds text`:             {table: tableOf("samples", v(1), "eg", texts("high"))},
		"`X` COLUMN `Y` COLUMN":       {table: tableOf("a", v(1), "b", v(1))},
		"dataset of 4 features":       {table: tableOf("x", [][]float64{{1, 2, 3, 4}})},
		`"position"`:                  {table: tableOf("k", [][]float64{{1, 2}})},
		`a.parquet: no column "kapa"`: {Options{Y: []string{"kapa"}, Sources: []string{"a.parquet"}}, curve},
		`no column "size"`:            {Options{X: "size", Y: []string{"eg"}}, curve},
		"`X` needs `Y`":               {Options{X: "samples"}, curve},
		"2 names for 1":               {Options{Names: []string{"a", "b"}}, curve},
		"the lower first":             {Options{YRange: v(2, 1)}, curve},
		"start above 0":               {Options{XScale: "log", XRange: v(0, 1)}, curve},
	} {
		var out bytes.Buffer
		if err := c.options.Write(&out, "svg", c.table); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("got %v after %d bytes; want an error with %q and no output", err, out.Len(), want)
		}
	}
}
