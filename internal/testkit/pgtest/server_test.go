package pgtest_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"callvault/internal/testkit/pgtest"
)

func TestNothingOutlivesTheTestBinary(t *testing.T) {
	const endingEnv = "PGTEST_ENDING"
	if ending := os.Getenv(endingEnv); ending != "" {
		pgtest.URL(t)
		t.Log("the database is up")
		if ending == "Panic" {
			panic("on purpose")
		}
		return
	}
	for _, ending := range []string{"Pass", "Panic"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			tmp := t.TempDir()
			cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^TestNothingOutlivesTheTestBinary$")
			cmd.Env = append(os.Environ(), endingEnv+"="+ending, "TMPDIR="+tmp)
			out, err := cmd.CombinedOutput()
			if !strings.Contains(string(out), "the database is up") || (err == nil) != (ending == "Pass") {
				t.Fatalf("%v\n%s", err, out)
			}
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
				left, err := os.ReadDir(tmp)
				if err == nil && len(left) == 0 {
					return
				}
				if time.Now().After(deadline) {
					t.Fatalf("left behind: %v (%v)", left, err)
				}
			}
		})
	}
}
