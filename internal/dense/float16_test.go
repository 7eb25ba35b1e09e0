package dense

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"testing"
)

func TestFloat16AgreesWithNumpy(t *testing.T) {
	// The hash is of v[isfinite(v)].astype("<f8"), where v = arange(65536, dtype="<u2").view("<f2").
	const want = "aa36751fa3d7a1ad367c17b8505f04d7c8b01bb1eb0dec00b0f1c4ee444d56d3"
	var finite []byte
	for bits := range 1 << 16 {
		if v := Float16(uint16(bits)); !math.IsInf(v, 0) && !math.IsNaN(v) {
			finite = binary.LittleEndian.AppendUint64(finite, math.Float64bits(v))
		}
	}
	if got := fmt.Sprintf("%x", sha256.Sum256(finite)); got != want {
		t.Errorf("the %d finite values have the hash %s", len(finite)/8, got)
	}
	if !math.IsInf(Float16(0xfc00), -1) || !math.IsNaN(Float16(0x7e00)) {
		t.Errorf("got %v and %v, want -Inf and NaN", Float16(0xfc00), Float16(0x7e00))
	}
}
