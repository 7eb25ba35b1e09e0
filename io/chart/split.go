package chart

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
	"github.com/krr-toolkit/krr/schemas"
)

// parameters are the columns that a stage runs over.
var parameters = []string{"samples", "ridge", "noise"}

// split cuts the tables into parts that have at most one row for each value of the key, and
// labels them. Parts with one label, such as a theory and its real fits, belong together.
func split(sheets []*sheet, key []string, always ...string) []part {
	var parts []part
	var dividers []string
	for _, s := range sheets {
		whole := s.whole()
		var first []string
		for _, c := range s.Columns {
			// Text is a tag, unless it varies from point to point.
			tag := c.Type == schemas.Text && (!s.Has("id") || whole.distinct(c.Name) == 1) && whole.value(c.Name) != "" && c.Name != "label"
			tag = tag || c.Name == "bandwidth" && s.kind == schemas.KindCurve
			if (tag || slices.Contains(always, c.Name)) && !slices.Contains(key, c.Name) {
				first = append(first, c.Name)
			}
		}
		dividers = append(dividers, first...)
		for _, p := range whole.by(first...) {
			parts = append(parts, p.untangle(key, &dividers)...)
		}
	}
	label(parts, dividers, always)
	return parts
}

// wholes labels the tables without cutting them.
func wholes(sheets []*sheet) []part {
	parts := make([]part, len(sheets))
	for i, s := range sheets {
		parts[i] = s.whole()
	}
	label(parts, nil, nil)
	return parts
}

// untangle divides a part in which a key repeats, by the columns that can account for it.
func (p part) untangle(key []string, dividers *[]string) []part {
	keys, repeats := p.by(key...), 0
	for _, k := range keys {
		repeats = max(repeats, len(k.rows))
	}
	if repeats == 1 {
		return []part{p}
	}
	candidates := p.Names()
	slices.Reverse(candidates) // users add their columns at the end
	for _, name := range slices.Concat(parameters, candidates) {
		c, ok := p.Column(name)
		if !ok || c.Type == schemas.Bool || c.Type == schemas.List || p.distinct(name) > repeats ||
			p.kind == schemas.KindUnknown && p.distinct(name) == len(p.rows) || p.distinct(append(slices.Clip(key), name)...) == len(keys) {
			continue
		}
		*dividers = append(*dividers, name)
		var parts []part
		for _, smaller := range p.by(name) {
			parts = append(parts, smaller.untangle(key, dividers)...)
		}
		return parts
	}
	p.tangled = true
	return []part{p}
}

// label names each part by its table's name and by the dividing columns in which the parts differ.
// Where that leaves two tables of one kind alike, their sources name them.
func label(parts []part, dividers, always []string) {
	words := make([][]string, len(parts))
	for d, name := range dividers {
		if slices.Index(dividers, name) < d {
			continue
		}
		values, distinct := describeAll(parts, name, 3)
		if precise, more := describeAll(parts, name, 10); more > distinct {
			values, distinct = precise, more
		}
		for i, value := range values {
			if value != "" && (distinct > 1 || slices.Contains(always, name)) {
				words[i] = append(words[i], value)
			}
		}
	}
	owners, clash := map[[2]string]*sheet{}, false
	for i, p := range parts {
		role := [2]string{string(p.kind) + strconv.FormatBool(p.Has(networkColumn)) + p.checks(), p.name + strings.Join(words[i], "\n")}
		clash = clash || owners[role] != nil && owners[role] != p.sheet
		owners[role] = p.sheet
	}
	for i, p := range parts {
		name := p.name
		if clash {
			name = cmp.Or(name, shortSource(p.sheet, parts))
		}
		if name != "" {
			words[i] = slices.Insert(words[i], 0, name)
		}
		parts[i].label = strings.Join(words[i], ", ")
	}
}

// shortSource drops a source's folder and extension, unless another would then read the same.
func shortSource(s *sheet, parts []part) string {
	stem := func(s *sheet) string {
		base := path.Base(strings.ReplaceAll(s.source, `\`, "/"))
		return strings.TrimSuffix(base, path.Ext(base))
	}
	if slices.ContainsFunc(parts, func(p part) bool { return p.source != s.source && stem(p.sheet) == stem(s) }) {
		return s.source
	}
	return stem(s)
}

// describeAll puts a column in words for each part in which it is constant, and counts the different wordings.
func describeAll(parts []part, name string, digits int) (values []string, distinct int) {
	values, seen := make([]string, len(parts)), map[string]bool{}
	for i, p := range parts {
		if p.Has(name) && p.distinct(name) == 1 && (name != "bandwidth" || p.value(name) != "") { // not every kernel has one
			values[i] = p.describe(name, digits)
			seen[values[i]] = true
		}
	}
	return values, len(seen)
}

// describe puts a constant column in words: a text as it is, and a number with its name.
func (p part) describe(name string, digits int) string {
	value := p.value(name)
	number, err := strconv.ParseFloat(value, 64)
	if c, _ := p.Column(name); err == nil && c.Type == schemas.Float && number != math.Trunc(number) {
		value = figure.Number(number, digits)
	}
	switch {
	case value == "":
		return "no " + name
	case err != nil:
		return value
	case name == "bandwidth":
		return name + " " + value
	case name == "samples":
		return "P = " + value
	}
	return name + " = " + value
}
