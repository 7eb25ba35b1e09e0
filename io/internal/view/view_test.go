package view

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/schemas"
)

// columnsOf returns every column that a type of row can have.
func columnsOf(row reflect.Type) (names []string) {
	if row.Kind() == reflect.Pointer {
		row = row.Elem()
	}
	if row.Kind() != reflect.Struct {
		return nil
	}
	for field := range row.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("krr"), ","); name != "" {
			names = append(names, name)
		}
		names = append(names, columnsOf(field.Type)...)
	}
	return names
}

func TestEveryColumnHasAMeaning(t *testing.T) {
	for kind, rows := range map[schemas.Kind][]any{
		schemas.KindCurve: {schemas.CheckedRow{}}, schemas.KindBreakdown: {schemas.PointRow{}, schemas.GroupRow{}, schemas.ModeRow{}},
		schemas.KindPlan: {schemas.PlanRow{}}, schemas.KindTrials: {schemas.TrialsRow{}}, schemas.KindCrossover: {schemas.CrossoverRow{}},
	} {
		for _, row := range rows {
			names := columnsOf(reflect.TypeOf(row))
			if unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return result{kind: kind}.meaning(name) != "" }); len(unknown) > 0 || names == nil {
				t.Errorf("of the columns %q of %T, %q have no meaning", names, row, unknown)
			}
		}
	}
}
