package asterisk

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualHasTheGuidesLines(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/admins/providers/asterisk.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, lines := range []string{managerLines, cdrLines, serviceCommands, relaySettings("https://calls.example.org/hooks/asterisk/pbx")} {
		if !strings.Contains(strings.ReplaceAll(string(manual), "\n   ", "\n"), "\n"+lines+"\n```") {
			t.Errorf("the manual lacks:\n%s", lines)
		}
	}
}
