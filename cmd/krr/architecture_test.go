package main

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestImportsFlowOneWay holds the top-level folders to their order in the architecture page.
func TestImportsFlowOneWay(t *testing.T) {
	const module = "github.com/krr-toolkit/krr/"
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z]+)/` \\|").FindAllSubmatch(page, -1) {
		order = append(order, string(row[1]))
	}
	place := func(path string) int {
		folder, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
		return slices.Index(order, folder)
	}
	soleImporter := map[string]string{"github.com/apache/arrow-go/": "io/parquet", "github.com/alecthomas/kong": "cmd/krr/internal/cli"}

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
			t.Errorf("the folder of %s is not on the architecture page", importer)
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && place(imported) > place(importer) {
				t.Errorf("%s imports %s, whose folder comes after its own", importer, imported)
			}
			if strings.HasPrefix(importer, module+"solve") && (imported == "os" || strings.HasPrefix(imported, module+"ingest")) {
				t.Errorf("%s imports %s, and the mathematics knows nothing of files", importer, imported)
			}
			for library, only := range soleImporter {
				if strings.HasPrefix(imported, library) && importer != module+only {
					t.Errorf("%s imports %s, which only %s may", importer, imported, only)
				}
			}
		}
	}
}

// TestTheLibraryNamesNoFlag looks in its strings. They name options, which the command turns into flags.
func TestTheLibraryNamesNoFlag(t *testing.T) {
	flag := regexp.MustCompile(`--[a-z]{2}`)
	for _, folder := range []string{"internal", "schemas", "kernels", "ingest", "solve", "io"} {
		err := filepath.WalkDir("../../"+folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			var s scanner.Scanner
			s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
			for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
				if kind == token.STRING && flag.MatchString(text) {
					t.Errorf("%s names a flag in %s", path, text)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
