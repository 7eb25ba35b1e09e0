package ingest

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/krr-toolkit/krr/internal/phrase"
)

// reportRows says how many rows were kept and where the others went.
func (g *gatherer) reportRows() {
	said := phrase.Count(g.train.held, "row")
	if g.test.held > 0 {
		said = phrase.Count(g.train.held, "training row") + " and " + phrase.Count(g.test.held, "test row")
	}
	if g.unlabelled.held > 0 {
		said = phrase.Count(g.train.held+g.test.held, "row") + " and " + phrase.Count(g.unlabelled.held, "unlabelled test row")
	}
	if int64(g.train.held+g.test.held+g.unlabelled.held) < g.rows {
		said += fmt.Sprintf(" of %s read", humanize.Comma(g.rows))
	}
	if g.otherClass > 0 {
		said += fmt.Sprintf(", %s of other classes", humanize.Comma(g.otherClass))
	}
	if g.unanswered > 0 {
		said += fmt.Sprintf(", %s without an answer", humanize.Comma(g.unanswered))
	}
	dropped, worst := g.dropped()
	if dropped > 0 {
		said += fmt.Sprintf(", %s dropped for missing values", humanize.Comma(dropped))
	}
	if g.Unique && g.Subsample+g.TestSubsample > 0 {
		said += ", drawn among distinct rows"
	} else if g.Unique {
		said += ", " + phrase.Count(g.train.repeats+g.test.repeats, "repeat") + " dropped"
	}
	g.step.Sayf("%s", said)
	if 10*dropped > g.rows-g.otherClass {
		g.step.Warnf("%s of %s were dropped for missing values, most often in %s%s",
			humanize.Comma(dropped), phrase.Count(g.rows-g.otherClass, "row"), worst.title(), worst.missingRemedy())
	}
	if g.Subsample > g.train.held {
		g.step.Sayf("that is all there are for `Subsample` %d", g.Subsample)
	}
}

func (s *slot) missingRemedy() string {
	var remedy string
	if s.role == feature {
		remedy = "; name it in `Drop`, or give `Missing` fill"
	}
	if s.Untyped && (s.text || s.categorical || s.role == label) {
		remedy += "; if a word such as NA is a category, list the missing ones in `NA`"
	}
	return remedy
}

// noneLeft explains why a set of rows is empty.
func (g *gatherer) noneLeft(set string) error {
	if dropped, worst := g.dropped(); dropped > 0 {
		return fmt.Errorf("no %s row is left after dropping %s for missing values, most often in %s%s",
			set, phrase.Count(dropped, "row"), worst.title(), worst.missingRemedy())
	}
	if g.wanted != nil {
		return fmt.Errorf("it has no %s rows in the classes asked for", set)
	}
	return fmt.Errorf("it has no %s rows", set)
}

// reportRest tells what was passed over, and records the options.
func (b *builder) reportRest() {
	for _, note := range b.notes {
		b.step.Sayf("%s", note)
	}
	if told := b.reportLeftOut(); told != "" {
		b.step.Warnf("%s (`Features` uses a column anyway, `Keep` carries it, `Drop` omits it quietly)", told)
	}
	b.record(b.step)
}
