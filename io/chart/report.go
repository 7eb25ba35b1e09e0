package chart

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/io/chart/internal/picture"
	"github.com/krr-toolkit/krr/io/internal/view"
	"github.com/krr-toolkit/krr/schemas"
)

//go:embed report.html
var reportTemplate string

// reportRows is the most rows of a table that a page lists.
const reportRows = 500

type report struct {
	Title    string
	Warnings []string
	Pictures []reportPicture
	Tables   []reportTable
}

type reportPicture struct {
	Title string
	SVG   template.HTML
}

type reportTable struct {
	Name, Size, Answer string
	// Key has the columns of the table's view, and Common those that are the same in every row. Whole has all, if the view has not.
	Key, Common, Whole *reportGrid
	History            schemas.History
}

type reportGrid struct {
	Columns []string
	Rows    [][]string
	Notes   []view.Note
}

// writeReport writes one page that needs no other file: the answers and warnings, the pictures, and each table's numbers and history.
func writeReport(w io.Writer, page picture.Page, sheets []*sheet) error {
	var r report
	for _, panel := range page.Panels {
		if panel.Strokes == nil && panel.Heat == nil { // the answer says why
			continue
		}
		var svg strings.Builder
		if err := (picture.Page{Panels: []figure.Layout{panel}}).SVG(&svg); err != nil {
			return err
		}
		r.Pictures = append(r.Pictures, reportPicture{panel.Title, template.HTML(svg.String())}) // its text is already escaped
	}
	var titles []string
	for _, s := range sheets {
		titles = appendNew(titles, view.Title(s.Table, ""))
		r.Tables = append(r.Tables, s.reportTable(len(sheets) > 1))
		for _, step := range s.History {
			r.Warnings = appendNew(r.Warnings, step.Warnings...)
		}
	}
	if r.Title = cmp.Or(page.Heading, view.Title(sheets[0].Table, sheets[0].file)); page.Heading == "" && len(titles) > 1 {
		r.Title += ", and more"
	}
	return template.Must(template.New("report").Parse(reportTemplate)).Execute(w, r)
}

func appendNew(list []string, more ...string) []string {
	for _, s := range more {
		if !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}

func (s *sheet) reportTable(named bool) reportTable {
	v := view.Of(s.Table)
	t := reportTable{Answer: v.Answer, Key: s.grid(v.Table), History: s.History, Size: fmt.Sprintf("%s table, rows: %d", s.kind, s.Len())}
	if named {
		t.Name = cmp.Or(s.name, s.source)
	} else if t.Answer == "" && len(s.History) > 0 { // what the last stage said is the nearest thing
		t.Answer = s.History[len(s.History)-1].Summary
	}
	if s.Len() > reportRows {
		t.Size += fmt.Sprintf(" (the first %d are listed)", reportRows)
	}
	if v.Common != nil {
		t.Common = s.grid(schemas.Table{Columns: v.Common})
		t.Key.Notes = append(t.Key.Notes, t.Common.Notes...)
	}
	if v.Partial {
		t.Whole = s.grid(s.Table)
	}
	return t
}

// grid sets out some of the sheet's columns.
func (s *sheet) grid(t schemas.Table) *reportGrid {
	g := &reportGrid{Columns: t.Names(), Notes: view.Notes(s.Table, t.Names())}
	rows := s.whole().rows[:min(t.Len(), reportRows)]
	g.Rows = make([][]string, len(rows))
	for _, c := range t.Columns {
		for i, cell := range view.Cells(c, rows) {
			g.Rows[i] = append(g.Rows[i], cell)
		}
	}
	return g
}
