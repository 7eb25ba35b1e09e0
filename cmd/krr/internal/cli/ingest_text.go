package cli

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/krr-toolkit/krr/io/source"
	"github.com/krr-toolkit/krr/schemas"
)

// textFlags settle what is ambiguous in a text file or a workbook.
type textFlags struct {
	Delimiter delimiter   `placeholder:"CHAR" help:"What separates cells: a character, or tab, space, comma or semicolon."`
	Decimal   decimalMark `placeholder:"point|comma" help:"The decimal mark."`
	Header    *bool       `negatable:"" help:"Whether the first row names the columns."`
	SkipRows  uint32      `placeholder:"N" help:"Lines to pass over before the table."`
	NA        *string     `name:"na" placeholder:"WORD,..." help:"The spellings of a missing value, in place of the usual ones."`
	Encoding  string      `placeholder:"NAME" help:"The encoding of text that is not UTF-8, such as windows-1252."`
	Sheet     string      `placeholder:"NAME" help:"The sheet of a workbook."`
}

func (f textFlags) options() source.Options {
	o := source.Options{Delimiter: byte(f.Delimiter), Decimal: byte(f.Decimal), Header: f.Header,
		SkipRows: int(f.SkipRows), Encoding: f.Encoding, Sheet: f.Sheet}
	if f.NA != nil {
		o.NA = strings.Split(*f.NA, ",")
	}
	return o
}

// record adds the flags that were given to the step.
func (f textFlags) record(step *schemas.Step) {
	for flag, value := range map[string]string{"delimiter": string(rune(f.Delimiter)), "decimal": string(rune(f.Decimal)),
		"encoding": f.Encoding, "sheet": f.Sheet} {
		if value != "" && value != "\x00" {
			step.Set(flag, value)
		}
	}
	if f.Header != nil {
		step.Set(map[bool]string{true: "header", false: "no-header"}[*f.Header], true)
	}
	if f.SkipRows > 0 {
		step.Set("skip-rows", f.SkipRows)
	}
	if f.NA != nil {
		step.Set("na", *f.NA)
	}
}

// delimiter is a flag that takes a punctuation mark or its name.
type delimiter byte

func (d *delimiter) UnmarshalText(text []byte) error {
	*d = map[string]delimiter{"tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';'}[string(text)]
	if len(text) == 1 && bytes.ContainsAny(text, " \t,;|:~^/\\!@&*=\x01\x1f") {
		*d = delimiter(text[0])
	}
	if *d == 0 {
		return fmt.Errorf("%q is no delimiter; give one mark such as ';' or '|', or tab, space, comma or semicolon", text)
	}
	return nil
}

// decimalMark is a flag that takes point or comma.
type decimalMark byte

func (m *decimalMark) UnmarshalText(text []byte) error {
	if *m = map[string]decimalMark{"point": '.', ".": '.', "comma": ',', ",": ','}[string(text)]; *m == 0 {
		return fmt.Errorf("%q is no decimal mark; give point or comma", text)
	}
	return nil
}
