// Command krr predicts how well kernel ridge regression will generalise. See "krr --help".
package main

import (
	"os"

	"github.com/krr-toolkit/krr/cmd/krr/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
