//go:build !purego

package simd

func functionsFor(p Path) functions {
	switch p {
	case AVX512:
		return functions{expAVX512, sqrtAVX512, atan2AVX512, squaredDistanceAVX512}
	case AVX2:
		return functions{expAVX2, sqrtAVX2, atan2AVX2, squaredDistanceAVX2}
	}
	return plainFunctions
}
