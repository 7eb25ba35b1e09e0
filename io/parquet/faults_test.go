package parquet_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func expectRefusal(t *testing.T, data []byte, want string) {
	t.Helper()
	_, err := read(t.Context(), data)
	expectError(t, err, want)
}

func TestRefusals(t *testing.T) {
	expectRefusal(t, []byte("a,b\n1,2\n"), "krr ingest")
	expectRefusal(t, fixture(t, "ragged.parquet"), `column "x": row 3 has a list of another length than the first, which has 2`)
	newer := bytes.Replace(encode(t, everyType()), []byte("krr.version\x18\x011"), []byte("krr.version\x18\x012"), 1)
	expectRefusal(t, newer, "format version 2, and this krr reads up to version 1")
	_, err := schemas.DatasetFrom(decode(t, fixture(t, "null-entry.parquet")))
	expectError(t, err, `row 2: entry 2 of "x" is null`)
}

func TestCutShort(t *testing.T) {
	for _, data := range [][]byte{encode(t, everyType()), fixture(t, "types-polars.arrow")} {
		for size := len(data) - 1; size >= 8; size -= 37 {
			expectRefusal(t, data[:size], "cut short")
		}
	}
	stream := fixture(t, "types-pyarrow.arrows")
	var failure error
	for _, err := range scanner(t, stream[:len(stream)-100]).Scan(t.Context(), []int{1}) {
		failure = err
	}
	expectError(t, failure, "cut short")
}

// disk takes so many bytes and then fails.
type disk struct{ room int }

var errFull = errors.New("disk full")

func (d *disk) Write(p []byte) (int, error) {
	n := min(len(p), d.room)
	if d.room -= n; n < len(p) {
		return n, errFull
	}
	return n, nil
}

func TestDiskFillsAtAnyByte(t *testing.T) {
	table := schemas.NewDataset(random(2, 300), random(2, 1)).Table()
	for room := range len(encode(t, table)) {
		if err := parquet.Write(&disk{room}, table); !errors.Is(err, errFull) {
			t.Fatalf("with room for %d bytes, got error %v", room, err)
		}
	}
}

func TestDiskFillsInAnyBlock(t *testing.T) {
	table := schemas.NewDataset(random(500, 1000), random(500, 1)).Table()
	for _, room := range []int{0, 1_500_000, 3_999_999} {
		if err := parquet.Write(&disk{room}, table); !errors.Is(err, errFull) {
			t.Errorf("with room for %d bytes, got error %v", room, err)
		}
	}
}

func allocatedBy(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemory(t *testing.T) {
	const matrix = 32e6
	data := encode(t, schemas.Table{Columns: []schemas.Column{schemas.Lists("k", dense.New(2000, 2000))}})
	if spent := allocatedBy(func() { decode(t, data) }); spent > 1.25*matrix {
		t.Errorf("reading allocated %d bytes", spent)
	}
	capped := job.WithMonitor(t.Context(), job.Monitor{MaxMemory: matrix - 1})
	if spent := allocatedBy(func() {
		_, err := read(capped, data)
		expectError(t, err, "2,000 rows needs 32 MB")
	}); spent > matrix/8 {
		t.Errorf("refusing allocated %d bytes", spent)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := read(ctx, encode(t, everyType())); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
}

// expectNoCrash scans what it can. Damage may go unnoticed, but no batch may have columns of unequal length.
func expectNoCrash(t *testing.T, data []byte) {
	s, err := parquet.NewScanner(input(data))
	if err != nil {
		return
	}
	var readable []int
	for i, f := range s.Fields {
		if f.Unreadable == "" {
			readable = append(readable, i)
		}
	}
	for batch := range s.Scan(t.Context(), readable) {
		for _, c := range batch.Columns {
			if c.Len() != batch.Len() {
				t.Fatalf("column %q has %d rows of %d", c.Name, c.Len(), batch.Len())
			}
		}
	}
}

func samples(t testing.TB) [][]byte {
	files := [][]byte{encode(t, everyType()), encode(t, schemas.NewDataset(random(3, 32), random(3, 1)).Table())}
	for _, name := range otherWriters {
		files = append(files, fixture(t, name))
	}
	return files
}

func TestDamageNeverCrashes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, whole := range samples(t) {
		for range 40 {
			data := bytes.Clone(whole)
			data[rng.IntN(len(data))] ^= byte(1 + rng.IntN(255))
			expectNoCrash(t, data)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(expectNoCrash)
}
