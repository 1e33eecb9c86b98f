// Agentwall is a terminal dashboard for watching and controlling the coding
// agents on a machine. See README.md.
package main

import (
	"os"

	"agentwall/ui/cli"
)

// version is stamped by a release build.
var version string

func main() { os.Exit(cli.Main(os.Args[1:], version)) }
