package file_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/krr-toolkit/krr/io/file"
)

// A write that fails leaves the old file as it was.
func ExampleReplace() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "result.txt")
	fmt.Println(file.Replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "whole")
		return err
	}))
	fmt.Println(file.Replace(path, func(w io.Writer) error {
		fmt.Fprint(w, "half")
		return errors.New("interrupted")
	}))
	kept, _ := os.ReadFile(path)
	fmt.Println(string(kept))
	// Output:
	// <nil>
	// interrupted
	// whole
}
