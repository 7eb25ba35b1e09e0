package cli

import (
	"encoding"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// describeFlag prints every command and its flags as JSON. The Python package's functions are made from that.
type describeFlag bool

func (describeFlag) BeforeReset(app *kong.Kong) error {
	if err := json.NewEncoder(app.Stdout).Encode(describeCommands(app.Model.Node)); err != nil {
		return err
	}
	app.Exit(0)
	return nil
}

type describedCommand struct {
	Name      string             `json:"name"`
	Help      string             `json:"help"`
	Detail    string             `json:"detail"`
	Arguments []describedValue   `json:"arguments,omitempty"`
	Flags     []describedValue   `json:"flags,omitempty"`
	Commands  []describedCommand `json:"commands,omitempty"`
}

type describedValue struct {
	Name        string   `json:"name"`
	Help        string   `json:"help"`
	Placeholder string   `json:"placeholder"`
	Type        string   `json:"type"`      // input, output, bool, int, float, string or other
	Parsed      bool     `json:"parsed"`    // it has a syntax of its own, such as 8GB or 10:1000:20
	Repeated    bool     `json:"repeated"`  // it may be given again
	Split       bool     `json:"split"`     // at commas that have no backslash before them
	Negatable   bool     `json:"negatable"` // by --no-NAME
	Required    bool     `json:"required"`
	Choices     []string `json:"choices,omitempty"`
	// Extensions gives the format that the name of an output asks for, or "" for one that is refused. Others get Parquet.
	Extensions map[string]format `json:"extensions,omitempty"`
}

func describeCommands(parent *kong.Node) (commands []describedCommand) {
	for _, node := range parent.Children {
		c := describedCommand{Name: node.Name, Help: node.Help, Detail: node.Detail, Commands: describeCommands(node)}
		for _, argument := range node.Positional {
			c.Arguments = append(c.Arguments, describeValue(argument))
		}
		for _, flags := range slices.Backward(node.AllFlags(true)) { // its own come first
			for _, flag := range flags {
				if !strings.HasPrefix(flag.Name, "help") && flag.Name != "version" {
					c.Flags = append(c.Flags, describeValue(flag.Value))
				}
			}
		}
		commands = append(commands, c)
	}
	return commands
}

func describeValue(v *kong.Value) describedValue {
	t := v.Target.Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	d := describedValue{Name: v.Name, Help: v.Help, Placeholder: v.Tag.PlaceHolder, Type: "other",
		Parsed:   reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()),
		Repeated: v.IsSlice(), Split: v.IsSlice() && v.Tag.Sep == ',', Negatable: v.Tag.Negatable != "", Required: v.Required}
	if v.Enum != "" {
		d.Choices = v.EnumSlice()
	}
	if d.Repeated {
		t = t.Elem()
	}
	switch zero := reflect.Zero(t); {
	case slices.Contains(outputFlags, v.Name):
		d.Type, d.Extensions = "output", maps.Clone(formatOfExtension)
		for _, foreign := range foreignExtensions {
			d.Extensions[foreign] = ""
		}
	case v.Flag == nil && v.Name != "shell" || strings.Contains(d.Placeholder, "FILE"):
		d.Type = "input"
	case zero.CanInt() || zero.CanUint():
		d.Type = "int"
	case zero.CanFloat():
		d.Type = "float"
	case t.Kind() == reflect.Bool || t.Kind() == reflect.String:
		d.Type = t.Kind().String()
	}
	return d
}
