// Locate prints where PostgreSQL or Chromium is installed. The install script
// asks it, so that the script and the code cannot disagree about what is missing.
package main

import (
	"fmt"
	"os"

	"callvault/internal/platform/localpg"
	"callvault/internal/testkit/browsertest/chromium"
)

func main() {
	finders := map[string]func() (string, error){"postgres": localpg.BinDir, "chromium": chromium.Find}
	if len(os.Args) != 2 || finders[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: locate postgres|chromium")
		os.Exit(2)
	}
	path, err := finders[os.Args[1]]()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(path)
}
