package cli

type crossoverCmd struct{}
