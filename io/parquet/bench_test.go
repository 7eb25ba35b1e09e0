package parquet_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

func BenchmarkMatrix(b *testing.B) {
	const size = 4000
	table := schemas.Table{Columns: []schemas.Column{schemas.Lists("k", random(size, size))}}
	path := filepath.Join(b.TempDir(), "k.parquet")
	if err := os.WriteFile(path, encode(b, table), 0o600); err != nil {
		b.Fatal(err)
	}
	for name, do := range map[string]func() error{
		"write": func() error { return parquet.Write(io.Discard, table) },
		"read": func() error {
			in, err := file.Open(path)
			if err != nil {
				return err
			}
			defer in.Close()
			_, err = parquet.Read(b.Context(), in)
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(8 * size * size)
			b.ReportAllocs()
			for b.Loop() {
				if err := do(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
