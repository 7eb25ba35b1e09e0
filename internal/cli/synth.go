package cli

type synthCmd struct{}
