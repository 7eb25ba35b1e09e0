package schemas

import "github.com/krr-toolkit/krr/internal/dense"

// HasValues reports whether any row is not null.
func (c Column) HasValues() bool {
	for i := range c.Len() {
		if !c.IsNull(i) {
			return true
		}
	}
	return false
}

// commonType returns the narrowest type that holds the values of all the parts.
func commonType(parts []Column) Type {
	common, seen := parts[0].Type, false
	for _, c := range parts {
		switch {
		case !c.HasValues():
		case !seen || c.Type == common:
			common, seen = c.Type, true
		case c.Type >= Text || common >= Text:
			common = Text
		default:
			common = Float
		}
	}
	return common
}

// Concat joins the parts of a column end to end, in the narrowest type that
// holds them all. Short lists are filled with zeros.
func Concat(parts []Column) Column {
	if len(parts) == 1 {
		return parts[0]
	}
	n, width := 0, 0
	for _, c := range parts {
		n, width = n+c.Len(), max(width, c.Lists.Cols)
	}
	out := blank(parts[0].Name, commonType(parts), n, width)
	at := 0
	for _, c := range parts {
		if c.Type == out.Type && c.Null == nil && c.Type != List && c.Len() > 0 {
			copyTo(out.Slice(at, n), c)
		} else {
			convertTo(&out, at, c)
		}
		at += c.Len()
	}
	return out
}

func blank(name string, t Type, n, width int) Column {
	switch t {
	case Float:
		return Floats(name, make([]float64, n))
	case Int:
		return Ints(name, make([]int64, n))
	case Bool:
		return Bools(name, make([]bool, n))
	case Text:
		return Texts(name, make([]string, n))
	}
	return Lists(name, dense.New(n, width))
}

func copyTo(dst, src Column) {
	copy(dst.Floats, src.Floats)
	copy(dst.Ints, src.Ints)
	copy(dst.Bools, src.Bools)
	copy(dst.Texts, src.Texts)
}

// convertTo writes c into out from row at, one value at a time.
func convertTo(out *Column, at int, c Column) {
	if out.Type == Float {
		values, _ := c.Numbers()
		copy(out.Floats[at:], values)
		return
	}
	for i := range c.Len() {
		switch {
		case c.IsNull(i):
			if out.Null == nil {
				out.Null = make([]bool, out.Len())
			}
			out.Null[at+i] = true
		case out.Type == Int:
			out.Ints[at+i] = c.Ints[i]
		case out.Type == Bool:
			out.Bools[at+i] = c.Bools[i]
		case out.Type == Text:
			out.Texts[at+i] = c.Text(i)
		default:
			copy(out.Lists.Row(at+i), c.Lists.Row(i))
		}
	}
}

// Joined returns the ids and the carried columns of some sets of points, end to end. All carry the same columns.
func Joined(parts []Points) (all Points) {
	var columns [][]Column
	for _, part := range parts {
		all.ID = append(all.ID, part.ID...)
		for c, column := range part.Carried {
			if c == len(columns) {
				columns = append(columns, nil)
			}
			columns[c] = append(columns[c], column)
		}
	}
	for _, column := range columns {
		all.Carried = append(all.Carried, Concat(column))
	}
	return all
}
