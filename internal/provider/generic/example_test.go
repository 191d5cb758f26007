package generic_test

import (
	"html"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/generic"
)

func (p *practice) runExample(script string) {
	p.t.Helper()
	if out, err := exec.CommandContext(p.t.Context(), "sh", "-ec", script).CombinedOutput(); err != nil || len(out) > 0 {
		p.t.Fatalf("the example failed (%v): %s", err, out)
	}
	p.Settle()
	if calls := p.Calls(); len(calls) != 1 || calls[0].Outcome != call.Answered || calls[0].Queue != "desk" || calls[0].Agent != "101" || calls[0].SiteID == call.Unassigned {
		p.t.Errorf("the example made %+v", calls)
	}
}

func TestTheManualsExampleMakesACall(t *testing.T) {
	p := newPractice(t)
	page, err := os.ReadFile("../../../docs/admins/providers/generic.md")
	if err != nil {
		t.Fatal(err)
	}
	_, script, _ := strings.Cut(string(page), "```sh\n")
	script, _, _ = strings.Cut(script, "```")
	const address = "https://calls.example.org/hooks/generic/pbx"
	for _, s := range (generic.Provider{}).Info().Guide.Sections[0].Steps {
		if !strings.Contains(script, s.Text(address)) {
			t.Fatalf("the manual differs from the set-up page at %q", s.Label)
		}
	}
	p.runExample(strings.NewReplacer(address, p.addSource("pbx"), provider.SecretPlaceholder, secretOf(0)).Replace(script))
}

func TestTheSetUpPageMakesASecretUpAndShowsItOnceInAWorkingExample(t *testing.T) {
	p := newPractice(t)
	page := p.page("/settings/add-source/generic", url.Values{"name": {"pbx"}})
	var script string
	for _, m := range regexp.MustCompile(`id="example-\w+" class="command">([^<]+)`).FindAllStringSubmatch(page, -1) {
		script += html.UnescapeString(m[1]) + "\n"
	}
	p.runExample(script)

	shown := regexp.MustCompile(`whsec_[\w+/]{43}=`)
	if again := p.page("/settings/sources/pbx", nil); shown.MatchString(again) || !strings.Contains(again, provider.SecretPlaceholder) {
		t.Error("the secret was shown again")
	}
	if second := shown.FindString(p.page("/settings/sources/pbx/secrets", url.Values{"secret": {""}})); second == "" || second == shown.FindString(page) {
		t.Errorf("the second secret is %q", second)
	}
}
