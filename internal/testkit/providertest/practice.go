package providertest

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/internal/testkit/apptest"
)

// Practice is a running Callvault with one site, and one source of the suite's provider.
type Practice struct {
	*apptest.App
	Site practice.Site

	suite Suite
	url   string
	t     *testing.T
}

// OpenPractice starts one whose clock stands at now.
func (s Suite) OpenPractice(t *testing.T, now time.Time, numbers ...string) *Practice {
	t.Helper()
	clock := apptest.NewClock(now.Add(-24 * time.Hour))
	a := apptest.Start(t, clock.Use)
	p := &Practice{App: a, Site: a.AddSite("north", "Northside", numbers...), suite: s, t: t}
	p.url = a.AddSource("main", s.Provider.Info().Name, s.Secrets[0])
	clock.Set(now)
	return p
}

// Deliver posts bodies to the hook in a seeded order, some of them twice. Each is worked before the next comes.
func (p *Practice) Deliver(seed uint64, bodies ...string) {
	p.t.Helper()
	for _, body := range shuffleWithRepeats(rand.New(rand.NewPCG(seed, 0)), bodies) {
		if status, _, _ := Send(p.t, p.suite.Sign(p.url, body, 0, p.Config.Now())); status/100 != 2 {
			p.t.Fatalf("a genuine delivery got %d", status)
		}
		p.Settle()
	}
}

// Owed lists, in order, the numbers that the call-back list offers to dial.
func (p *Practice) Owed() (numbers []string) {
	p.t.Helper()
	list, err := callback.NewService(p.Pool, p.Config.Now).Open(p.t.Context(), []practice.Site{p.Site})
	if err != nil {
		p.t.Fatal(err)
	}
	for _, row := range list {
		numbers = append(numbers, row.Number)
	}
	slices.Sort(numbers)
	return numbers
}
