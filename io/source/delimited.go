package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"sync"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/phrase"
)

// delimited reads CSV and its relatives. It parses several chunks at once, and hands them on in order.
type delimited struct {
	*chunker
	delimiter delimiter
	missing   spellings
	columns   []column
	keepEmpty bool
	// points and commas count the numbers seen that can only be read with that decimal mark.
	points, commas int

	mutex                 sync.Mutex // guards the chunker, queue, free and err while chunks are parsed
	free                  []float64
	queue                 []*parser
	ahead                 int // how many chunks to read at a time
	mostAhead             int // and how many bytes at most
	rows, lines, comments int // handed on so far
	sums                  sums
	notes                 []string
	err                   error
}

// separatorLine is how a file tells Excel its delimiter.
var separatorLine = regexp.MustCompile(`^"?sep=([\t ,;|:~^])"?[\r\n]`)

// openDelimited finds the layout of a table in start, the first lines that c holds.
func openDelimited(ctx context.Context, c *chunker, start []byte, o Options) (ingest.Header, reader, error) {
	t := &delimited{chunker: c, delimiter: delimiter(o.Delimiter), missing: spellingsOf(o.NA), keepEmpty: o.KeepEmptyRows, ahead: 1}
	t.mostAhead = int(min(64*chunkBytes, job.Budget(ctx)/(4*parsedBytes)))
	if hint := separatorLine.FindSubmatch(start); hint != nil {
		t.delimiter = cmp.Or(t.delimiter, delimiter(hint[1][0]))
		t.lines, c.held, start = 1, c.held[nextLine(start, 0):], start[nextLine(start, 0):]
	}
	if t.delimiter == 0 {
		t.delimiter = findDelimiter(start)
	}
	l, err := findLayout(start, t.delimiter, o)
	if err != nil {
		return ingest.Header{}, nil, err
	}
	t.lines, t.notes, c.held = t.lines+o.SkipRows+countLines(start[:l.body]), l.notes, c.held[l.body:]
	for _, name := range l.names {
		t.columns = append(t.columns, column{name: name, mark: cmp.Or(o.Decimal, noMark)})
	}
	t.survey(start[l.body:])
	header := ingest.Header{Nameless: l.nameless}
	for _, c := range t.columns {
		field := ingest.Field{Name: c.name, List: c.kind == lists || c.kind == bitStrings, Untyped: true}
		if c.overlong {
			field.Aside = "holds strings of digits too long to be read exactly as numbers"
		}
		header.Fields = append(header.Fields, field)
	}
	return header, t.read, nil
}

func (t *delimited) read(_ context.Context, uses []ingest.Use) (ingest.Batch, error) {
	if len(t.queue) == 0 && t.err == nil {
		t.parseAhead(uses)
	}
	if len(t.queue) == 0 && errors.Is(t.err, errLongLine) {
		return ingest.Batch{}, fmt.Errorf("line %d: %w", t.lines+1, t.err)
	}
	if len(t.queue) == 0 {
		return ingest.Batch{}, t.err
	}
	p := t.queue[0]
	t.queue[0], t.queue = nil, t.queue[1:]
	if errors.Is(p.err, errUnsettled) {
		t.parseSettled(p)
	}
	if p.err == nil {
		t.notes = append(t.notes, t.settleTotals(p)...)
	}
	t.sums.add(&p.sums)
	batch := ingest.Batch{Columns: p.finished, Notes: t.notes}
	if t.notes = nil; p.err != nil {
		// The rows before a fault are handed on first, since they may be all that is wanted.
		line := t.lines + countLines(p.data[:p.start]) + 1
		t.queue, t.err = nil, fmt.Errorf("row %d (line %d): %w", t.rows+p.rows+1, line, p.err)
	}
	t.rows, t.lines = t.rows+p.rows, t.lines+p.lines
	if t.comments += p.comments; p.last && t.comments > 0 {
		batch.Notes = append(batch.Notes, "skipped "+phrase.Count(t.comments, "comment line"))
	}
	t.recycle(p.data)
	return batch, nil
}

// parseSettled parses a chunk again, knowing what it shows of its columns' types.
func (t *delimited) parseSettled(p *parser) {
	t.survey(p.data[:p.end])
	p.parse()
}

// parseAhead fills the queue, each thread taking its turn to read. It reads
// little at first, in case only the first rows are wanted.
func (t *delimited) parseAhead(uses []ingest.Use) {
	parallel.For(t.ahead, func(int) {
		if p := t.enqueue(uses); p != nil {
			p.parse()
		}
	})
	t.ahead = max(1, min(2*t.ahead, 8*runtime.GOMAXPROCS(0), t.mostAhead/t.size))
}

func (t *delimited) enqueue(uses []ingest.Use) *parser {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.err != nil {
		return nil
	}
	p := &parser{delimited: t, uses: uses}
	if p.data, p.last, t.err = t.next(t.delimiter); t.err != nil {
		return nil
	}
	if p.end, p.filled = p.totalsStart(), len(p.data); p.last {
		p.filled = len(bytes.TrimRight(p.data, " \t\r\n"+string(t.delimiter)))
	}
	t.queue = append(t.queue, p)
	return p
}

// room returns space for n numbers. Past the first chunks it is cut from large blocks, whose pages are quicker to get.
func (t *delimited) room(n int) []float64 {
	const block = 2 << 20
	if t.ahead <= 2 || n > block/4 || t.mostAhead < 8*block {
		return make([]float64, n)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.free) < n {
		t.free = dense.New(1, block).Data
	}
	room := t.free[:n]
	t.free = t.free[n:]
	return room
}

// skipLines drops the first n lines of a text.
func skipLines(c *chunker, n int) error {
	for n > 0 {
		start, err := c.peek()
		if err != nil || len(start) == 0 {
			return cmp.Or(err, errEmpty)
		}
		if start = bytes.TrimSuffix(start, []byte{'\r'}); !errors.Is(c.err, io.EOF) || len(start) == 0 {
			start = start[:bytes.LastIndexAny(start, "\r\n")+1]
		}
		i := 0
		for ; n > 0 && (i < len(start) || i == 0); n-- {
			i = nextLine(c.held, i)
		}
		c.held = c.held[i:]
	}
	return nil
}
