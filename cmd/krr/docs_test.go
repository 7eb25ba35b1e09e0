package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*/*.md", "examples/*/*.md", "bench/*.md"} {
		paths, _ := filepath.Glob("../../" + pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(text)
		}
	}
	return texts
}

// TestDocsExamples runs the sh blocks of each page, in order, in a folder that holds the sample data.
func TestDocsExamples(t *testing.T) {
	block := regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	for path, text := range pages(t) {
		script := ""
		for _, match := range block.FindAllStringSubmatch(text, -1) {
			script += match[1]
		}
		if script == "" {
			continue
		}
		t.Run(strings.TrimPrefix(path, "../../"), func(t *testing.T) {
			t.Parallel()
			bash := exec.Command("bash", "-euo", "pipefail", "-c", script)
			bash.Dir = t.TempDir()
			if err := os.CopyFS(filepath.Join(bash.Dir, "testdata"), os.DirFS("../../testdata")); err != nil {
				t.Fatal(err)
			}
			var stderr strings.Builder
			bash.Stderr = &stderr
			if err := bash.Run(); err != nil {
				t.Errorf("%v\n%s", err, &stderr)
			}
		})
	}
}

func TestDocsLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+)[#)]`)
	for path, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
