package cli

type simulateCmd struct{}
