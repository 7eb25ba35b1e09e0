package cli

type ingestCmd struct{}
