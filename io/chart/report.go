package chart

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/io/chart/internal/picture"
	"github.com/krr-toolkit/krr/schemas"
)

//go:embed report.html
var reportTemplate string

// reportRows is the most rows of a table that a page lists.
const reportRows = 500

type report struct {
	Title    string
	Pictures []reportPicture
	Tables   []reportTable
}

type reportPicture struct {
	Title string
	SVG   template.HTML
}

type reportTable struct {
	Name, Size string
	Columns    []string
	Rows       [][]string
	History    schemas.History
}

// writeReport writes one page that needs no other file: the pictures, and each table's numbers and history.
func writeReport(w io.Writer, page picture.Page, sheets []*sheet) error {
	r := report{Title: cmp.Or(page.Heading, "krr report")}
	for _, panel := range page.Panels {
		var svg strings.Builder
		if err := (picture.Page{Panels: []figure.Layout{panel}}).SVG(&svg); err != nil {
			return err
		}
		r.Pictures = append(r.Pictures, reportPicture{panel.Title, template.HTML(svg.String())}) // its text is already escaped
	}
	for _, s := range sheets {
		t := reportTable{Name: cmp.Or(s.name, s.source), Columns: s.Names(), History: s.History,
			Size: fmt.Sprintf("%s table, rows: %d", s.kind, s.Len())}
		if s.Len() > reportRows {
			t.Size += fmt.Sprintf(" (the first %d are listed)", reportRows)
		}
		for row := range min(s.Len(), reportRows) {
			cells := make([]string, len(s.Columns))
			for j, c := range s.Columns {
				cells[j] = reportCell(c, row)
			}
			t.Rows = append(t.Rows, cells)
		}
		r.Tables = append(r.Tables, t)
	}
	return template.Must(template.New("report").Parse(reportTemplate)).Execute(w, r)
}

func reportCell(c schemas.Column, row int) string {
	switch {
	case c.IsNull(row):
		return ""
	case c.Type == schemas.List && c.Lists.Cols == 1:
		return figure.Number(c.Lists.At(row, 0), 5)
	case c.Type == schemas.List:
		return fmt.Sprintf("[%d numbers]", c.Lists.Cols)
	case c.Type == schemas.Float && c.Floats[row] != math.Trunc(c.Floats[row]):
		return figure.Number(c.Floats[row], 5)
	}
	return c.Text(row)
}
