package schemas

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"

	"github.com/krr-toolkit/krr/internal/simd"
)

// Model is a fitted kernel ridge regression. Its outputs at a prepared row x′ are Σᵢ DualCoefᵢ K(Xᵢ, x′).
type Model struct {
	ID []int64
	// X holds the prepared features of each training point, and DualCoef its coefficient for each output.
	X, DualCoef Matrix
	// Kernel is the JSON of a kernels.Kernel.
	Kernel json.RawMessage
	Ridge  float64
	// Preparation turns raw rows into features, and outputs into predictions.
	Preparation Preparation
	History     History
}

// modelVersion is the format of the models that this release writes. Every later release reads it.
const modelVersion = 1

// A model's table holds a modelRecord in its metadata, and the CRC-32C of that text.
const modelKey, modelChecksumKey = "model", "model_checksum"

// modelRecord is what a model holds beside its rows.
type modelRecord struct {
	Version     int             `json:"version"`
	Rows        int             `json:"rows"`
	RowChecksum uint32          `json:"row_checksum"`
	Kernel      json.RawMessage `json:"kernel"`
	Ridge       float64         `json:"ridge"`
	Preparation Preparation     `json:"preparation"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// rowChecksum adds up a checksum of each row, since their order makes no difference to a prediction.
func (m Model) rowChecksum() (sum uint32) {
	for i := range m.X.Rows {
		sum += crc32.Update(crc32.Checksum(simd.Bytes(m.X.Row(i)), castagnoli), castagnoli, simd.Bytes(m.DualCoef.Row(i)))
	}
	return sum
}

func textChecksum(text json.RawMessage) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, text) // what is not JSON then fails to match
	return strconv.FormatUint(uint64(crc32.Checksum(compact.Bytes(), castagnoli)), 10)
}

// Table lays the model out in columns. Only Parquet keeps all of it.
func (m Model) Table() Table {
	t := Table{Columns: []Column{Ints("id", m.ID), Lists("x", m.X), Lists("dual_coef", m.DualCoef)}, History: m.History}
	if m.Validate() == nil {
		record, _ := json.Marshal(modelRecord{modelVersion, m.X.Rows, m.rowChecksum(), m.Kernel, m.Ridge, m.Preparation})
		t.Metadata = map[string]json.RawMessage{modelKey: record, modelChecksumKey: []byte(textChecksum(record))}
	}
	return t
}

// ModelFrom reads a valid model out of a table, whose data it shares. It refuses one that is not as it was written.
func ModelFrom(t Table) (Model, error) {
	const remedy = `; use the file as "krr fit" wrote it, or fit again`
	if err := t.Validate(); err != nil {
		return Model{}, err
	}
	stored, ok := t.Metadata[modelKey]
	switch {
	case !ok && !t.Has("x", "dual_coef"):
		return Model{}, fmt.Errorf(`this is a %s table, not a model; make one with "krr fit"`, t.Kind())
	case !ok:
		return Model{}, errors.New("the model has lost its metadata, which holds its kernel and preparation, as happens when another program saves it" + remedy)
	}
	var record modelRecord
	err := json.Unmarshal(stored, &record)
	if record.Version > modelVersion {
		return Model{}, fmt.Errorf("the model has format %d, and this krr reads up to %d; upgrade krr", record.Version, modelVersion)
	}
	if err != nil || textChecksum(stored) != string(t.Metadata[modelChecksumKey]) {
		return Model{}, errors.New("the model's kernel or preparation was edited: its checksum does not match" + remedy)
	}
	for _, name := range []string{"x", "dual_coef"} {
		if !t.Has(name) {
			return Model{}, fmt.Errorf("the model was edited: it has lost its column %q%s", name, remedy)
		}
	}
	if t.Len() != record.Rows {
		return Model{}, fmt.Errorf("the model was cut short or edited: it has %d rows, and was written with %d%s", t.Len(), record.Rows, remedy)
	}
	d := decoder{table: t}
	m := Model{d.wholes("id"), d.matrix("x"), d.matrix("dual_coef"), record.Kernel, record.Ridge, record.Preparation, t.History}
	if err := cmp.Or(d.err, m.Validate()); err != nil {
		return Model{}, fmt.Errorf("the model was edited: %w%s", err, remedy)
	}
	if m.rowChecksum() != record.RowChecksum {
		return Model{}, errors.New(`the model was edited: the checksum of its columns "x" and "dual_coef" does not match` + remedy)
	}
	return m, nil
}

// Validate returns the first thing wrong with the model.
func (m Model) Validate() error {
	if err := m.Preparation.Validate(); err != nil {
		return fmt.Errorf("the model's preparation: %w", err)
	}
	switch {
	case m.X.Empty() || m.DualCoef.Empty() || m.DualCoef.Rows != m.X.Rows || len(m.ID) != m.X.Rows:
		return errors.New(`a model needs "id", "x" and "dual_coef" for each of its rows`)
	case m.X.Cols != m.Preparation.Width() || m.DualCoef.Cols != m.Preparation.Outputs():
		return fmt.Errorf("its rows have %d features and %d outputs, and its preparation has %d and %d",
			m.X.Cols, m.DualCoef.Cols, m.Preparation.Width(), m.Preparation.Outputs())
	case !json.Valid(m.Kernel) || !finite(m.Ridge):
		return errors.New("a model needs a kernel, as JSON, and a finite ridge")
	}
	return cmp.Or(checkFinite("x", m.X), checkFinite("dual_coef", m.DualCoef))
}
