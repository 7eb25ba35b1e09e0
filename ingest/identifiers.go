package ingest

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

const (
	subjects = `patient|subject|subj|participant|person|individual|respondent|user|customer|client|speaker|writer|donor|animal`
	// Alone, these words may as well name a flag, a count or a category.
	likelySubjects = `student|pupil|child|infant|volunteer|employee|member|player|athlete|driver|household|mouse|rat|cow|chick|specimen`
	numbered       = `#|id|no\.?|nr|nbr|num|number|code|key|name|label|identifier`
	// manyValues is more than a flag, a count or a category is likely to have.
	manyValues = 20
)

var (
	// subjectName matches the usual words for one who is measured many times.
	subjectName = regexp.MustCompile(`(?i)(^|[ _.-])((` + subjects + `)[ _.-]?(|` + numbered + `)|(` + likelySubjects + `)[ _.-]?(` + numbered + `)|u?subjid|ptid|mrn)$`)
	// A likelySubjectName needs manyValues.
	likelySubjectName = regexp.MustCompile(`(?i)^(` + likelySubjects + `|(p|s|u|e|r|hh)id)$`)
	// Under a topicName, words are more often categories than names.
	topicName = regexp.MustCompile(`(?i)(subject|animal)([ _.-]?(name|label))?$`)
	// A categoryName matches the number of a category, which new rows will share.
	categoryName = regexp.MustCompile(`((?i:(^|[ _.-])(` + categories + `))|[a-z](Type|Category|Class|Status))[ _.-]?(?i:id)$`)
)

const categories = `type|category|cat|class|label|kind|status|level|grade|gender|sex|race|genre|colou?r|species|season|month|weekday`

// groupingName reports whether a column's name says that it identifies something, which several rows may share.
func groupingName(name string) bool {
	return idName.MatchString(name) && !categoryName.MatchString(name) || subjectName.MatchString(name) || likelySubjectName.MatchString(name)
}

// identifiedBy returns how many things a column with a groupingName tells apart, or 0 if it holds a measurement or a category.
func identifiedBy(name string, c schemas.Column) int {
	if c.Type != schemas.Text && (c.Type > schemas.Int || slices.ContainsFunc(c.Floats, func(v float64) bool { return !whole(v) && !math.IsNaN(v) })) {
		return 0
	}
	levels, _ := levelsOf(c, nil)
	coded := slices.ContainsFunc(levels, func(level string) bool { return strings.ContainsAny(level, "0123456789") })
	switch {
	case fractional(levels):
	case len(levels) >= manyValues, idName.MatchString(name),
		subjectName.MatchString(name) && (coded || len(levels) == 0 || len(levels) >= fewestGroups && !topicName.MatchString(name)):
		return max(1, len(levels))
	}
	return 0
}

// identifiers returns the slots that may group the rows. Where two cross, as patients do with visits, only
// the first can, so subjects come first, and then those with the most values.
func (p *plan) identifiers() []int {
	rank := func(i int) int {
		if s := p.slots[i]; subjectName.MatchString(s.Name) {
			return s.distinct + screenRows
		}
		return p.slots[i].distinct
	}
	slots := p.with(identifier)
	slices.SortStableFunc(slots, func(i, j int) int { return cmp.Compare(rank(j), rank(i)) })
	return slots
}

// willGroup reports whether a feature is likely to give way to the identifier in the same column, so that test rows need not have it.
func (p *plan) willGroup(s *slot) bool {
	return !s.named && slices.ContainsFunc(p.slots, func(id *slot) bool {
		return id.role == identifier && id.field == s.field && id.distinct >= fewestGroups
	})
}
