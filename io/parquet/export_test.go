package parquet

import (
	"io"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/krr-toolkit/krr/schemas"
)

// WriteInGroups is Write with row groups of so many cells, as large as other writers make them.
func WriteInGroups(w io.Writer, t schemas.Table, cells int) error {
	return write(w, t, compress.Codecs.Uncompressed, cells)
}
