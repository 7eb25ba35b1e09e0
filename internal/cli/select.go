package cli

type selectCmd struct{}
