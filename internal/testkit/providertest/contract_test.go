package providertest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"callvault/internal/practice"
	"callvault/internal/provider"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
	"callvault/internal/provider/rest"
	"callvault/internal/provider/stripe"
	"callvault/internal/sim"
	"callvault/internal/sim/simulators"
)

const root = "../../.."

// packageOf is the folder, from the root, in which a provider's or a simulator's type is declared.
func packageOf[T any](value T) string {
	return strings.TrimPrefix(reflect.TypeOf(value).PkgPath(), "callvault/")
}

func filesOf(t *testing.T, s provider.System, pattern string) (texts [][]byte) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(root, packageOf(s), pattern))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text)
	}
	return texts
}

var (
	runsSuite = regexp.MustCompile(`(?s)func TestSuite\(t \*testing\.T\) \{.*\.Run\(t\)`)
	nameForm  = regexp.MustCompile(`^[a-z0-9]+$`)
	apiFlags  = []string{"api-account", "api-user", "api-secret", "api-jwt"}
)

// lacks lists what is missing from a system's description and fixtures.
func lacks(t *testing.T, s provider.System) (missing []string) {
	need := func(has bool, what string) {
		if !has {
			missing = append(missing, what)
		}
	}
	info := s.Info()
	_, hooks := s.(provider.Provider)
	_, remote := s.(provider.Remote)
	need(nameForm.MatchString(info.Name) && info.Title != "", "a name and a title")
	need(hooks || len(info.Logs) > 0 && info.Guide.Summary == "", "the methods of a Provider")
	if hooks {
		need(info.ReplyLimit > 0, "a reply limit")
		need(info.Guide.Summary != "" && info.Guide.Rotation != "", "a summary and how to change the secret")
		need(info.Subscribes || info.Secret.Flag == "secret" && info.Secret.Secret && info.Secret.Label != "" && info.Guide.Paste != "", "its secret and where to paste the address")
		need(slices.ContainsFunc(filesOf(t, s, "*_test.go"), runsSuite.Match), "a TestSuite")
	}
	need((info.HookSuffix == "") == (info.Guide.SuffixNote == ""), "a note on its hook's suffix")
	need(len(info.Guide.Slots) == 0 || info.Guide.Never != "" && info.Guide.LookFirst != "", "the warnings that go with its slots")
	need(remote == (len(info.API) > 0), "both Connect and the fields for it")
	need(!remote || info.Guide.APIAdvice != "" && info.ExampleAPIFlags() != "", "advice on its API credentials, and an example")
	for _, f := range info.API {
		need(slices.Contains(apiFlags, f.Flag) && f.Label != "" && f.Help != "", "a known flag, a label and help for "+f.Flag)
		need(f.Secret == (f.Flag == "api-secret" || f.Flag == "api-jwt"), "the right secrecy for "+f.Flag)
	}
	for _, l := range info.Logs {
		need(!slices.Contains([]string{string(l.Format), l.Title, l.System, l.File, l.Advice, l.Cure}, ""), "the words of a log")
		need(!slices.ContainsFunc(slices.Concat(l.Marks, l.Needs, []string{l.Date, l.Result}), func(c string) bool { return !slices.Contains(l.Columns, c) }), "a column that its log names")
		need(slices.ContainsFunc(filesOf(t, s, "testdata/*.*"), func(text []byte) bool {
			log, err := calllog.ReadAny(bytes.NewReader(text), calllog.Options{Zone: time.UTC, Region: "US", DateOrder: calllog.MonthFirst, Layouts: providers.Logs(), Sites: &practice.Directory{}})
			return err == nil && log.Format == l.Format && len(log.Rows) > 0
		}), "a sample in testdata that reads as a "+l.Title)
	}
	return missing
}

func TestEveryProviderHasAWholeDescriptionAndFixtures(t *testing.T) {
	named := map[string]bool{}
	for _, s := range providers.List {
		name := s.Info().Name
		if named[name] {
			t.Errorf("two providers are named %s", name)
		}
		named[name] = true
		for _, what := range lacks(t, s) {
			t.Errorf("%s lacks %s", name, what)
		}
	}
}

type unfinished struct{ stripe.Provider }

func (unfinished) Info() provider.Info { return provider.Info{Name: "new", Title: "New"} }

func TestAnUnfinishedProviderIsCaught(t *testing.T) {
	missing := lacks(t, unfinished{})
	for _, want := range []string{"a reply limit", "its secret and where to paste the address", "a TestSuite"} {
		if !slices.Contains(missing, want) {
			t.Errorf("%q is not among %q", want, missing)
		}
	}
}

func TestEverySimulatorsAccountFitsItsProvider(t *testing.T) {
	for _, s := range simulators.List {
		t.Run(s.Name(), func(t *testing.T) {
			p := provider.NewSet(providers.List...)[s.Name()]
			if p == nil {
				t.Fatal("no provider has its name")
			}
			account := s.Open(sim.Setup{URL: "http://127.0.0.1/hooks/x/main", Now: time.Now})
			if err := p.CheckSecret(account.Secret); err != nil {
				t.Error(err)
			}
			if remote, ok := p.(provider.Remote); ok {
				connected, err := remote.Connect(account.API, rest.Env{Now: time.Now})
				if _, subscribes := connected.(provider.Subscriber); err != nil || subscribes != p.Info().Subscribes {
					t.Errorf("subscribes: %v, error: %v", subscribes, err)
				}
			}
			id := s.CallID(strings.Repeat("0a", 16))
			if owner, _ := providers.OwnerOf(id, uuid.Nil); p.Info().IDForm != nil && owner != s.Name() {
				t.Errorf("its id %s is taken for %s's", id, owner)
			}
			// Without the mark, its calls could not be removed again.
			hook := account.Webhooks.Webhooks(sim.Call{ID: id, Line: "+12025550100", Start: time.Now(), Outcome: "menu"})[0]
			if mark := p.Info().Simulated.Mark; mark == nil || !bytes.Contains(hook.Body(), mark) {
				t.Errorf("the mark %q is not in %s", mark, hook.Body())
			}
		})
	}
}
