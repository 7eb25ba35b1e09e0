package source

import (
	"fmt"
	"testing"
)

func TestNpyHeaders(t *testing.T) {
	// The values are those that numpy.load gives.
	same(t, "subnormal float16", values(t, fixture(t, "small-float16.npy"), Options{})[0].Lists,
		[][]float64{{168 * 0x1p-24, 839 * 0x1p-24}, {503 * 0x1p-24, 1}})
	same(t, "keys in another order", values(t, fixture(t, "key-order.npy"), Options{})[0].Lists, [][]float64{{0, 1}, {2, 3}, {4, 5}})
	m := values(t, fixture(t, "no-trailing-comma.npy"), Options{})[0].Lists
	same(t, "no trailing comma", []int{m.Rows, m.Cols}, []int{2, 123})
	same(t, "Python 2", values(t, npyFile("<i2", "False", "(1L, 2L)", []int16{5, 6}), Options{})[0].Lists, [][]float64{{5, 6}})
	const header = `{"shape":(1,),"descr":"|u1","fortran_order":False}`
	same(t, "version 3", values(t, npyMagic+"\x03\x00"+string(rune(len(header)))+"\x00\x00\x00"+header+"\x07", Options{})[0].Ints, []int64{7})
	refused(t, npyMagic+"\x01\x00\x40\x00"+fmt.Sprintf("%-64s", "{'descr': [('a', '<f8')], 'fortran_order': False, 'shape': (1,)}"), "structured array")
}

// sparseFile lays out a 3 × 4 matrix as scipy.sparse.save_npz does. indices takes names and arrays in turn.
func sparseFile(format string, data []float32, indices ...any) []byte {
	members := []string{"format.npy", npyFile("|S3", "False", "()", []byte(format)), "shape.npy", npyFile("<i8", "False", "(2,)", []int64{3, 4}),
		"data.npy", npyFile("<f4", "False", fmt.Sprintf("(%d,)", len(data)), data), "_is_array.npy", npyFile("|b1", "False", "()", true)}
	for i := 0; i < len(indices); i += 2 {
		index, _ := indices[i+1].([]int32)
		members = append(members, fmt.Sprint(indices[i], ".npy"), npyFile("<i4", "False", fmt.Sprintf("(%d,)", len(index)), index))
	}
	return zipped(members...)
}

func TestSparseNpz(t *testing.T) {
	want := [][]float64{{0, 5, 0, 6}, {0, 0, 0, 0}, {0, 7, 0, 0}}
	for name, data := range map[string][]byte{
		"csr":             sparseFile("csr", []float32{6, 5, 7}, "indices", []int32{3, 1, 1}, "indptr", []int32{0, 2, 2, 3}),
		"csc":             sparseFile("csc", []float32{5, 7, 6}, "indices", []int32{0, 2, 0}, "indptr", []int32{0, 0, 2, 2, 3}),
		"coo with a sum":  sparseFile("coo", []float32{3, 6, 5, 4}, "row", []int32{2, 0, 0, 2}, "col", []int32{1, 3, 1, 1}),
		"coo with coords": sparseFile("coo", []float32{7, 6, 5}, "coords", []int32{2, 0, 0, 1, 3, 1}),
	} {
		same(t, name, values(t, data, Options{})[0].Lists, want)
	}
	refused(t, sparseFile("dia", []float32{1}, "offsets", []int32{0}), "tocsr()")
	for _, c := range [][2][]int32{{{4}, {0, 1, 1, 1}}, {{-1}, {0, 1, 1, 1}}, {{0}, {0, 0, 0, 0, 1}}, {{0}, {0, 9, 1, 1}}, {{0, 1}, {0, 1, 1, 1}}} {
		refused(t, sparseFile("csr", []float32{1}, "indices", c[0], "indptr", c[1]), "do not make a sparse matrix")
	}
}
