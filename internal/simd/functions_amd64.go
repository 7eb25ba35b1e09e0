//go:build !purego

package simd

func functionsFor(p Path) functions {
	switch p {
	case AVX512:
		return functions{expAVX512, sqrtAVX512, atan2AVX512, reluAVX512, multiplyAVX512, affineAVX512, gapsAVX512, weightedSquaresAVX512, squaredDistanceAVX512,
			[3]TileFunc{absolute1AVX512, absolute2AVX512, absolute3AVX512},
			[3]TileFunc{squared1AVX512, squared2AVX512, squared3AVX512}}
	case AVX2:
		return functions{expAVX2, sqrtAVX2, atan2AVX2, reluAVX2, multiplyAVX2, affineAVX2, gapsAVX2, weightedSquaresAVX2, squaredDistanceAVX2,
			[3]TileFunc{absolute1AVX2, absolute2AVX2, absolute3AVX2},
			[3]TileFunc{squared1AVX2, squared2AVX2, squared3AVX2}}
	}
	return plainFunctions
}

func singlesFor(p Path) singles {
	switch p {
	case AVX512:
		return singles{singleTileAVX512, widenAVX512, narrowAVX512, extremesAVX512, quantiseAVX512, restoreAVX512, bothWaysSingleAVX512, bothWaysDoubleAVX512}
	case AVX2:
		return singles{singleTileAVX2, widenAVX2, narrowAVX2, extremesAVX2, quantiseAVX2, restoreAVX2, bothWaysSingleAVX2, bothWaysDoubleAVX2}
	}
	return singles{}
}
