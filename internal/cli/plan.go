package cli

type planCmd struct{}
