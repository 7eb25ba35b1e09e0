package cli

type gramCmd struct{}
