package source

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/schemas"
)

// OpenAll returns a source for each file, and for each file under a folder in
// the order of their names. Close them after use.
func OpenAll(paths []string, options Options) (sources []*Source, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() || path == "-" {
			sources = append(sources, Open(path, options))
			continue
		}
		files, err := filesUnder(path)
		if err != nil {
			return nil, err
		}
		for _, name := range files {
			s := Open(filepath.Join(path, name), options)
			s.partition = partitionOf(name)
			sources = append(sources, s)
		}
	}
	return sources, nil
}

// filesUnder leaves out what is hidden or, like _SUCCESS, starts with an underscore.
func filesUnder(folder string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch passed := path != "." && strings.ContainsAny(filepath.Base(path)[:1], "._"); {
		case err != nil:
			return fmt.Errorf("cannot read the folder %s: %w", folder, err)
		case passed && entry.IsDir():
			return fs.SkipDir
		case !passed && !entry.IsDir():
			files = append(files, path)
		}
		return nil
	})
	// A Parquet dataset may have notes and schemas beside it.
	if tables := slices.DeleteFunc(slices.Clone(files), func(f string) bool { return filepath.Ext(f) != ".parquet" }); len(tables) > 0 {
		files = tables
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the folder %s holds no files", folder)
	}
	return files, err
}

// partitionOf returns a column of one row for each folder such as year=2024 in a path.
func partitionOf(name string) (columns []schemas.Column) {
	folders := strings.Split(name, "/")
	for _, folder := range folders[:len(folders)-1] {
		key, value, ok := strings.Cut(folder, "=")
		if !ok {
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		c := schemas.Texts(key, []string{value})
		if value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL" {
			c.Null = []bool{true}
		}
		columns = append(columns, c)
	}
	return columns
}

// withPartition adds the columns that a file's folders give and the file itself lacks.
// They stay text, since one file cannot show whether all the values are numbers.
func withPartition(header ingest.Header, read reader, partition []schemas.Column) (ingest.Header, reader) {
	own := len(header.Fields)
	partition = slices.DeleteFunc(slices.Clone(partition), func(c schemas.Column) bool {
		return slices.ContainsFunc(header.Fields, func(f ingest.Field) bool { return f.Name == c.Name })
	})
	for _, c := range partition {
		header.Fields = append(header.Fields, ingest.Field{Name: c.Name, Untyped: true})
	}
	return header, func(ctx context.Context, uses []ingest.Use) (ingest.Batch, error) {
		if uses = slices.Clone(uses[:own]); len(used(uses)) == 0 {
			uses[0] = ingest.AsWritten // to count the rows by
		}
		batch, err := read(ctx, uses)
		if err != nil {
			return batch, err
		}
		first := make([]int, batch.Columns[used(uses)[0]].Len())
		for _, c := range partition {
			batch.Columns = append(batch.Columns, c.Take(first))
		}
		return batch, nil
	}
}
