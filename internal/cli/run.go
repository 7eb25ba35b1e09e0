package cli

type runCmd struct{}
