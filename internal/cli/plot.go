package cli

type plotCmd struct{}
