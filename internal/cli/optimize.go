package cli

type optimizeCmd struct{}
