package ingest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/unicode/norm"

	"github.com/krr-toolkit/krr/internal/phrase"
)

// spellings reduce a name to what counts when it is compared, from strict to loose.
var spellings = [...]func(string) string{func(name string) string { return name }, folded, bare}

// folded forgets letter case, character width and runs of spaces.
func folded(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(name))), " ")
}

// bare also forgets spaces and the punctuation that joins words.
func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-.,()[]", r) {
			return -1
		}
		return r
	}, folded(name))
}

// directory finds the fields of a header by name.
type directory struct {
	names []string
	index [len(spellings)]map[string][]int
}

func directoryOf(h Header) *directory {
	d := &directory{}
	for _, f := range h.Fields {
		d.names = append(d.names, f.Name)
	}
	return d
}

// matches returns the fields of that name, under the strictest spelling that finds any.
func (d *directory) matches(name string) []int {
	for level, spell := range spellings {
		if d.index[level] == nil {
			d.index[level] = map[string][]int{}
			for i, name := range d.names {
				key := spell(name)
				d.index[level][key] = append(d.index[level][key], i)
			}
		}
		if found := d.index[level][spell(name)]; found != nil {
			return found
		}
	}
	return nil
}

// find returns the one field with that name or position.
func (d *directory) find(flag, name string) (int, error) {
	found := d.matches(name)
	position, _ := strconv.Atoi(name)
	position += map[string]int{"first": 1, "last": len(d.names)}[name]
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return 0, fmt.Errorf("%s: %q could be column %d or column %d; give the position or the exact name", flag, name, found[0]+1, found[1]+1)
	case position >= 1 && position <= len(d.names):
		return position - 1, nil
	}
	return 0, fmt.Errorf("%s: there is no column %q; %s", flag, name, suggest("columns", name, d.names))
}

// findAll returns the fields that a list of names and patterns picks, each once.
func (d *directory) findAll(flag string, names []string) ([]int, error) {
	var fields []int
	for len(names) > 0 {
		name, used := d.rejoin(names)
		names = names[used:]
		if matched := d.glob(name); matched != nil {
			fields = append(fields, matched...)
			continue
		}
		field, err := d.find(flag, name)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	picked := make([]bool, len(d.names))
	return slices.DeleteFunc(fields, func(i int) (again bool) {
		again, picked[i] = picked[i], true
		return again
	}), nil
}

// rejoin returns the first name of a list, mending one that was split at its own commas.
func (d *directory) rejoin(names []string) (name string, used int) {
	for used = min(len(names), 8); used > 1; used-- {
		name = strings.Join(names[:used], ",")
		if found := d.matches(name); found != nil && strings.Count(d.names[found[0]], ",") == used-1 {
			return name, used
		}
	}
	return names[0], 1
}

func (d *directory) glob(pattern string) (fields []int) {
	if !strings.ContainsAny(pattern, "*?") || d.matches(pattern) != nil {
		return nil
	}
	// To path.Match a slash is special, and in a column's name it is not.
	flat := func(name string) string { return strings.ReplaceAll(folded(name), "/", "\x00") }
	for i, name := range d.names {
		if ok, _ := path.Match(flat(pattern), flat(name)); ok {
			fields = append(fields, i)
		}
	}
	return fields
}

// suggest names the choices nearest to a mistaken one, or else the first few.
func suggest(what, mistake string, choices []string) string {
	want, distance := bare(mistake), map[string]int{}
	var near []string
	for _, choice := range choices {
		have := bare(choice)
		if len(have) > 200 || len(want) < 2 {
			continue
		}
		distance[choice] = levenshtein.ComputeDistance(want, have)
		if distance[choice] <= 1+len(want)/4 || len(want) > 2 && strings.Contains(have, want) {
			near = append(near, choice)
		}
	}
	if near == nil {
		return fmt.Sprintf("the %s are %s", what, listed(choices, "and"))
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return fmt.Sprintf("did you mean %s?", listed(near[:min(3, len(near))], "or"))
}

// listed quotes names for a message, and abridges a long list.
func listed(names []string, conjunction string) string {
	const most = 12
	var words []string
	for _, name := range names[:min(most, len(names))] {
		words = append(words, fmt.Sprintf("%.60q", name))
	}
	if len(names) > most {
		words = append(words, phrase.Count(len(names)-most, "other"))
	}
	return english.WordSeries(words, conjunction)
}
