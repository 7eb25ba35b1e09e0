package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestImportsFlowOneWay holds the packages to their order in the architecture page.
func TestImportsFlowOneWay(t *testing.T) {
	const module = "github.com/krr-toolkit/krr/"
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|").FindAllSubmatch(page, -1) {
		order = append(order, module+string(row[1]))
	}
	place := func(path string) int {
		if owner, _, private := strings.Cut(strings.TrimPrefix(path, module), "/internal/"); private {
			path = module + owner
		}
		return slices.Index(order, path)
	}
	soleImporter := map[string]string{"github.com/apache/arrow-go/": "io/parquet", "github.com/alecthomas/kong": "internal/cli"}

	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := paths[0]
		if !strings.HasPrefix(importer, module) {
			continue
		}
		if place(importer) < 0 {
			t.Errorf("%s is not on the architecture page", importer)
		}
		for _, imported := range paths[1:] {
			if place(imported) > place(importer) {
				t.Errorf("%s imports %s, which comes after it", importer, imported)
			}
			for library, only := range soleImporter {
				if strings.HasPrefix(imported, library) && importer != module+only {
					t.Errorf("%s imports %s, which only %s may", importer, imported, only)
				}
			}
		}
	}
}
