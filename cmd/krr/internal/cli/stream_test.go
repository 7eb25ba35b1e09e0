package cli

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/krr-toolkit/krr/schemas"
)

func TestWriteStream(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	s, err := newShell("krr test", commonFlags{Output: path, Quiet: true, Device: "cpu", Tag: []tag{{"run", "a"}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	write := func(as format, failure error) error {
		s.Format = as
		return s.writeStream(func(emit func(schemas.Table) error) (schemas.History, error) {
			for _, ids := range [][]int64{{0, 1}, {}, {2}} {
				if err := emit(schemas.Table{Columns: []schemas.Column{schemas.Ints("id", ids)}}); err != nil {
					return nil, err
				}
			}
			return schemas.History{{Command: "test"}}, failure
		})
	}
	for as, want := range map[format]string{
		"csv":   "id,run\n0,a\n1,a\n2,a\n",
		"json":  `{"id":0,"run":"a"}` + "\n" + `{"id":1,"run":"a"}` + "\n" + `{"id":2,"run":"a"}` + "\n",
		"table": "id  run\n──  ───\n 0  a\n 1  a\n 2  a\n",
	} {
		err := write(as, nil)
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s: got %q and error %v", as, got, err)
		}
	}
	failure := errors.New("the stage failed")
	if first, second := write("parquet", nil), write("csv", failure); first != nil || !errors.Is(second, failure) {
		t.Fatalf("got errors %v and %v", first, second)
	}
	if got, err := s.read(path); err != nil || got.Len() != 3 || !got.Has("id", "run") || len(got.History) != 1 {
		t.Errorf("a failed write left %+v, %v", got, err)
	}
}
