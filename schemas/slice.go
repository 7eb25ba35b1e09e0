package schemas

// Slice returns the rows from first up to end, sharing the column's memory.
func (c Column) Slice(first, end int) Column {
	c.Floats, c.Ints, c.Bools = part(c.Floats, first, end), part(c.Ints, first, end), part(c.Bools, first, end)
	c.Texts, c.Null = part(c.Texts, first, end), part(c.Null, first, end)
	if c.Lists.Rows > 0 {
		c.Lists = c.Lists.View(first, 0, end-first, c.Lists.Cols)
	}
	return c
}

func part[T any](values []T, first, end int) []T {
	if len(values) == 0 {
		return nil
	}
	return values[first:end]
}
