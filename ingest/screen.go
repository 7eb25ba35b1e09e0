package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

const (
	// screenRows is how many leading rows decide that a column is an identifier,
	// a date or empty. A wide table is judged on screenCells.
	screenRows, screenCells = 10_000, 1 << 20
	// screenBytes caps what is read for that, when lists make the rows long.
	screenBytes = 32 << 20
	// counterRows is the shortest run of 1, 2, 3, … that is taken for a row counter.
	counterRows = 30
)

const months = `(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)\.?`

var (
	indexName = regexp.MustCompile(`(?i)^(|unnamed: ?\d+(\.\d+)?|__index_level_\d+__|row[ _.]?names?)$`)
	idName    = regexp.MustCompile(`(?i:(^|[ _.-])(id|uuid|guid)$|^id[ _.-]|^rowid$)|[a-z]I[dD]$`)
	// A serialName marks an identifier only when the values are all different.
	serialName = regexp.MustCompile(`(?i)(^|[ _.-])(index|idx|row|no\.?|nr|num|number|key|serial|code|#)$|^row_?num|(?-i:[a-z](No|Num|Number|Key)$)`)
	// A column under an axisName is a quantity, though it may run 0, 1, 2 as a row counter does.
	axisName     = regexp.MustCompile(`^[xyztnk]\d?$|(?i:(^|[ _.-])(time|age|step|epoch|iteration|second|minute|hour|day|week|month|year|depth|distance|dose|size|length|angle|temperature)s?($|[ _.(-]))`)
	dateName     = regexp.MustCompile(`(?i:(^|[ _.-])(date|datetime|timestamp)($|[ _.-])|_at$)|[a-z](Date|Timestamp)$`)
	runningTotal = regexp.MustCompile(`(?i:(^|[ _.-])to[ _.-]date)|ToDate`)
	timeName     = regexp.MustCompile(`(?i:(^|[ _.-])(time|epoch|created|updated|ts)([ _.-](ms|utc))?$)|[a-z]Time$`)
	dateText     = regexp.MustCompile(`(?i)^((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(` +
		`\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)|(19|20)\d\d[-/](0[1-9]|1[0-2])|\d{8}T\d{4,6}|\d\d?:\d\d(:\d\d(\.\d+)?)?|` +
		`\d\d?[- ]?` + months + `[- ,]*\d{2,4}|` + months + `[- ](\d\d?(st|nd|rd|th)?,? )?\d{2,4})($|[T ,Z])`)
)

func identifierName(name string) bool { return indexName.MatchString(name) || idName.MatchString(name) }

// screenLength returns how many rows screen wants to see.
func (p *plan) screenLength() int {
	suspects := 0
	for _, s := range p.slots {
		if s.suspect() || s.role == identifier {
			suspects++
		}
	}
	if suspects == 0 {
		return 0
	}
	return min(screenRows, max(200, screenCells/suspects))
}

func (s *slot) suspect() bool { return s.role == feature && !s.named && !s.List }

// screen leaves out the columns that the first rows show to be no features.
func (p *plan) screen(first []rows) error {
	length := p.screenLength()
	for i, s := range p.slots {
		if !s.suspect() && s.role != identifier || len(first) == 0 {
			continue
		}
		var parts []schemas.Column
		left := cmp.Or(length, screenRows)
		for _, b := range first {
			parts = append(parts, b.columns[i].Slice(0, min(left, b.len())))
			left -= min(left, b.len())
		}
		c := schemas.Concat(parts)
		if s.role == identifier {
			if s.distinct = identifiedBy(s.Name, c); s.distinct == 0 {
				s.role = unused
			}
		} else if reason := p.unfit(s, c); reason != "" {
			p.leaveOut(s, reason)
		} else if values, err := c.Numbers(); err == nil && len(values) >= counterRows && whole(values[0]) {
			s.origin = int64(values[0])
			s.counter = countsFrom(s.origin, values)
		}
	}
	return cmp.Or(p.needFeatures(), p.checkArrays())
}

// checkArrays refuses to join the arrays of an archive unasked, since one may be the answers or the test rows.
func (p *plan) checkArrays() error {
	var names []string
	matrix := false
	for _, i := range p.with(feature) {
		names, matrix = append(names, p.slots[i].Name), matrix || p.slots[i].List
	}
	if p.header.Arrays && p.Features == nil && matrix && len(names) > 1 {
		return fmt.Errorf("the arrays %s could each be features; choose with `Features`", listed(names, "and"))
	}
	return nil
}

// unfit returns why a column is no feature, or "".
func (p *plan) unfit(s *slot, c schemas.Column) string {
	filled := 0
	for row := range c.Len() {
		if !c.IsNull(row) {
			filled++
		}
	}
	switch {
	case filled == 0:
		return fmt.Sprintf("has no value in the first %s", phrase.Count(c.Len(), "row"))
	case p.Missing == MissingDrop && 10*filled < c.Len(): // it would cost nearly every row
		return fmt.Sprintf("has a value in only %d of the first %s", filled, phrase.Count(c.Len(), "row"))
	case c.Type == schemas.Text:
		return unfitText(s, c)
	}
	return unfitNumbers(s.Name, c)
}

// holdsCodes reports whether long whole numbers are mixed with several codes of letters and digits, as on tickets.
func holdsCodes(levels []string) bool {
	long, lettered := 0, 0
	for _, level := range levels {
		if v, ok := parseNumber(level); ok && v >= 1000 {
			long++
		} else if !ok && strings.ContainsAny(level, "0123456789") && !quantity.MatchString(level) {
			lettered++
		}
	}
	return lettered > 1 && !fractional(levels) && 2*(long+lettered) > len(levels)
}

func unfitNumbers(name string, c schemas.Column) string {
	values, err := c.Numbers()
	if err != nil || c.Type == schemas.Bool {
		return ""
	}
	all := func(is func(float64) bool) bool {
		return !slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) && !is(v) })
	}
	switch {
	case name == "" || strings.HasPrefix(name, "__index_level_"):
		return "is the table's index"
	case all(whole) && (identifierName(name) || (serialName.MatchString(name) || subjectName.MatchString(name)) && distinct(values)):
		return "is an identifier"
	case all(compactDate), all(epoch) && timeName.MatchString(name), all(serialDate) && dateName.MatchString(name) && !runningTotal.MatchString(name):
		return "holds dates"
	}
	return ""
}

func unfitText(s *slot, c schemas.Column) string {
	levels, filled := levelsOf(c, nil)
	dates := 0
	for _, level := range levels {
		if dateText.MatchString(level) {
			dates++
		}
	}
	allDifferent := len(levels) == filled && filled > 2
	switch {
	case 2*dates > len(levels):
		return "holds dates or times"
	case indexName.MatchString(s.Name):
		return "is the table's index"
	case s.Untyped && idName.MatchString(s.Name) && numberLike(levels) && !fractional(levels):
		return "is an identifier"
	case numberLike(levels) && holdsCodes(levels):
		return "mixes numbers with codes"
	case s.spellsNumbers(levels):
		return "" // it is read as numbers, or refused, when the features are laid out
	case allDifferent:
		return "has different text on every row"
	case filled >= 50 && 2*len(levels) > filled:
		return "has different text on most rows"
	}
	return ""
}

func whole(v float64) bool { return v == math.Trunc(v) && math.Abs(v) < 1<<63 }

// compactDate reports whether v reads as a date such as 20240131.
func compactDate(v float64) bool {
	if v < 1900_00_00 || v > 2100_00_00 || !whole(v) {
		return false
	}
	_, err := time.Parse("20060102", fmt.Sprint(int(v)))
	return err == nil
}

// epoch reports whether v counts seconds, or their thousandths and so on, from 1970 to between 1985 and 2065.
func epoch(v float64) bool {
	for range 3 {
		if v > 3e9 {
			v /= 1000
		}
	}
	return v > 5e8 && v <= 3e9
}

// serialDate reports whether v is too large to be a day of the month or the year.
func serialDate(v float64) bool { return v > 10_000 }

// leaveOut makes a column unused, to be told of by reportLeftOut.
func (p *plan) leaveOut(s *slot, reason string) {
	if s.role = unused; s.Name != "" || !strings.HasPrefix(reason, "has no value") {
		s.leftOut = reason
	}
}

func (s *slot) title() string {
	if s.Name == "" {
		return fmt.Sprintf("unnamed column %d", s.field+1)
	}
	return fmt.Sprintf("column %q", s.Name)
}

// reportLeftOut names each column that was screened out, with the reason, or returns "".
func (p *plan) reportLeftOut() string {
	const most = 10
	var told []string
	for _, s := range p.slots {
		if s.leftOut != "" {
			told = append(told, fmt.Sprintf("%s, which %s", s.title(), s.leftOut))
		}
	}
	if told == nil {
		return ""
	}
	if len(told) > most {
		told = append(told[:most:most], "and "+phrase.Count(len(told)-most, "other"))
	}
	return "left out " + strings.Join(told, "; ")
}

func (p *plan) needFeatures() error {
	switch {
	case p.one(feature) >= 0, p.NoFeatures && !p.Unique:
		return nil
	case p.reportLeftOut() != "":
		return fmt.Errorf("there are no features: %s; name the features with `Features`", p.reportLeftOut())
	}
	return errors.New("no column is left to be a feature; if the table has more columns than were found, give `Delimiter`; " +
		"if it holds only answers, give it to `Train.Targets` or `Train.Labels` beside the features, or to \"krr run\" with `Precomputed`")
}
