//go:build purego || !amd64

package simd

func functionsFor(Path) functions { return plainFunctions }

func singlesFor(Path) singles { return singles{} }
