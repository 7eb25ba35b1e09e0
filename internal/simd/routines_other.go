//go:build purego || !(amd64 || arm64)

package simd

func supported() []Path { return []Path{Go} }

func routinesFor(Path) routines { return plain() }
