//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func supported() []Path {
	paths := []Path{Go}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		paths = append(paths, AVX2)
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
			paths = append(paths, AVX512)
		}
	}
	return paths
}

func routinesFor(p Path) routines {
	switch p {
	case AVX512:
		return routines{
			lanes: 8, rows: 8,
			tiles: [3]TileFunc{tile1AVX512, tile2AVX512, tile3AVX512},
			dot:   dotAVX512, axpy: axpyAVX512, scale: scaleAVX512, addSquaredGaps: addSquaredGapsAVX512, overtake: overtakeAVX512,
			poleSums: poleSumsAVX512, poleTerms: poleTermsAVX512, rootRatios: rootRatiosAVX512, shares: sharesAVX512,
			pairedTiles: [3]TileFunc{pairedTile1AVX512, pairedTile2AVX512, pairedTile3AVX512},
			substitute:  substituteAVX512, reflect: reflectAVX512,
			combineRows: combineRowsAVX512, dotRows: dotRowsAVX512, rankTwo: rankTwoAVX512,
			copyBlock: copyBlockAVX2, transpose: transposeAVX2, prefetch: prefetchAVX2,
		}
	case AVX2:
		return routines{
			lanes: 4, rows: 4,
			tiles: [3]TileFunc{tile1AVX2, tile2AVX2, tile3AVX2},
			dot:   dotAVX2, axpy: axpyAVX2, scale: scaleAVX2, addSquaredGaps: addSquaredGapsAVX2, overtake: overtakeAVX2,
			poleSums: poleSumsAVX2, poleTerms: poleTermsAVX2, rootRatios: rootRatiosAVX2, shares: sharesAVX2,
			pairedTiles: [3]TileFunc{pairedTile1AVX2, pairedTile2AVX2, pairedTile3AVX2},
			substitute:  substituteAVX2, reflect: reflectAVX2,
			combineRows: combineRowsAVX2, dotRows: dotRowsAVX2, rankTwo: rankTwoAVX2,
			copyBlock: copyBlockAVX2, transpose: transposeAVX2, prefetch: prefetchAVX2,
		}
	}
	return plain()
}
