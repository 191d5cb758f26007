package linking_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/ingest/source"
	"callvault/internal/provider"
	"callvault/internal/sim"
	"callvault/internal/sim/telnyxsim"
	"callvault/internal/sim/twiliosim"
	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	northLine = "+12025550100"
	southLine = "+12025550101"
	// copies is how many times a capture is played, each in its own order, hour and patients' exchange.
	copies = 6
)

var midnight = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// clinic has two sites, a source, and a Twilio record that lists the legs which have been played.
type clinic struct {
	*apptest.App
	t       *testing.T
	source  source.Source
	request func(body []byte) (*http.Request, error)

	mu   sync.Mutex
	legs []map[string]string
}

func newClinic(t *testing.T, providerName string, staffPhones ...string) *clinic {
	t.Helper()
	c := &clinic{t: t, legs: []map[string]string{}}
	c.App = apptest.Start(t, apptest.NewClock(midnight.Add(23*time.Hour)).Use, func(c *app.Config) { c.ReconcileByHand = true })
	c.AddSite("north", "Northside", append(staffPhones, northLine)...)
	c.AddSite("south", "Southside", southLine)
	if providerName == "telnyx" {
		key := telnyxsim.Key("key")
		address := c.AddSource("main", "telnyx", telnyxsim.PublicKey(key))
		c.request = func(body []byte) (*http.Request, error) {
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, bytes.NewReader(body))
			if err == nil {
				stamp := strconv.FormatInt(c.Config.Now().Unix(), 10)
				req.Header.Set("Telnyx-Timestamp", stamp)
				req.Header.Set("Telnyx-Signature-Ed25519", telnyxsim.Sign(key, stamp, body))
			}
			return req, err
		}
		return c
	}
	api := httptest.NewServer(http.HandlerFunc(c.serveRecord))
	t.Cleanup(api.Close)
	c.source = c.AddSourceWith("main", "twilio", source.Credentials{
		Secrets: []string{"token"}, API: provider.API{URL: api.URL, Account: "AC" + strings.Repeat("a", 32), Secret: "token"},
	})
	account := twiliosim.Account{URL: c.source.HookURL(c.Public.String()), Token: "token"}
	c.request = func(body []byte) (*http.Request, error) {
		return account.Request(t.Context(), sim.Webhook{Body: func() []byte { return body }})
	}
	return c
}

func (c *clinic) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *clinic) serveRecord(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	legs := c.legs
	if r.URL.Query().Has("Status") {
		legs = legs[:0]
	}
	rows, _ := json.Marshal(legs)
	_, _ = fmt.Fprintf(w, `{"calls":%s,"recordings":[],"events":[],"next_page_uri":null}`, rows)
}

// capture returns the bodies of the nth copy of a file.
func (c *clinic) capture(file string, n int) (bodies [][]byte) {
	c.t.Helper()
	text, err := os.ReadFile("testdata/" + file + ".json")
	c.must(err)
	var events []json.RawMessage
	c.must(json.Unmarshal([]byte(strings.NewReplacer(
		"2026 15:", fmt.Sprintf("2026 %02d:", 2*n+2), "T15:", fmt.Sprintf("T%02d:", 2*n+2),
		`Sid": "C`, fmt.Sprint(`Sid": "C`, n), `"id": "`, fmt.Sprint(`"id": "`, n), `_id": "`, fmt.Sprint(`_id": "`, n),
		"2025550124", fmt.Sprint("20255", n, "0124"), "202555013", fmt.Sprint("20255", n, "013"), "202555014", fmt.Sprint("20255", n, "014"),
	).Replace(string(text))), &events))
	for _, event := range events {
		if strings.HasPrefix(file, "twilio") {
			event = c.form(event)
		}
		bodies = append(bodies, event)
	}
	return bodies
}

// form encodes a callback, and adds its leg to the record if it is the last.
func (c *clinic) form(event json.RawMessage) []byte {
	c.t.Helper()
	var fields map[string]json.RawMessage
	c.must(json.Unmarshal(event, &fields))
	form := url.Values{}
	for name, value := range fields {
		form.Set(name, strings.Trim(string(value), `"`))
	}
	if seconds, err := strconv.Atoi(form.Get("CallDuration")); err == nil {
		end, err := time.Parse(time.RFC1123Z, form.Get("Timestamp"))
		c.must(err)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.legs = append(c.legs, map[string]string{
			"sid": form.Get("CallSid"), "parent_call_sid": form.Get("ParentCallSid"), "status": form.Get("CallStatus"), "direction": form.Get("Direction"),
			"from": form.Get("From"), "to": form.Get("To"), "forwarded_from": form.Get("ForwardedFrom"), "duration": form.Get("CallDuration"),
			"date_created": end.Add(-time.Duration(seconds) * time.Second).Format(time.RFC1123Z), "end_time": form.Get("Timestamp"),
		})
	}
	return []byte(form.Encode())
}

func (c *clinic) post(body []byte) {
	req, err := c.request(body)
	if err != nil {
		c.t.Error(err)
		return
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		c.t.Error(err)
		return
	}
	defer func() { _ = res.Body.Close() }()
	if res.StatusCode/100 != 2 {
		c.t.Errorf("a webhook was answered %d", res.StatusCode)
	}
}

// play sends the first copy in order, the second backwards, and the rest shuffled and with repeats. The last two go all at once.
func (c *clinic) play(file string) {
	for n := range copies {
		bodies, random := c.capture(file, n), rand.New(rand.NewPCG(uint64(n), 0))
		switch n {
		case 0:
		case 1:
			slices.Reverse(bodies)
		default:
			bodies = append(bodies, bodies[random.IntN(len(bodies)):]...)
			random.Shuffle(len(bodies), func(i, j int) { bodies[i], bodies[j] = bodies[j], bodies[i] })
		}
		var sending sync.WaitGroup
		for _, body := range bodies {
			if sending.Go(func() { c.post(body) }); n < copies-2 {
				sending.Wait()
				c.Settle()
			}
		}
		sending.Wait()
	}
	c.Settle()
}

// told counts the calls and call-backs in words that are the same for every copy.
func (c *clinic) told() map[string]int {
	c.t.Helper()
	counts, ending := map[string]int{}, func(number string) string { return number[max(len(number)-4, 0):] }
	for _, r := range c.Calls() {
		text := fmt.Sprint(r.Direction, " ", ending(r.From), " to ", ending(r.To), " ", r.Outcome)
		if r.WaitS != nil {
			text += fmt.Sprint(" after ", *r.WaitS)
		}
		counts[text]++
	}
	req, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.Address+"/api/v1/callbacks", nil)
	c.must(err)
	req.Header.Set("Authorization", "Bearer "+c.AddToken(fmt.Sprint("reader", rand.Int32()), auth.Admin))
	res, err := http.DefaultClient.Do(req)
	c.must(err)
	defer func() { _ = res.Body.Close() }()
	body, err := io.ReadAll(res.Body)
	c.must(err)
	var list struct {
		Callbacks []struct{ Number, Site string }
	}
	c.must(json.Unmarshal(body, &list))
	for _, row := range list.Callbacks {
		counts[row.Site+" owes "+ending(row.Number)]++
	}
	return counts
}

func (c *clinic) expect(when string, lines ...string) {
	c.t.Helper()
	want := map[string]int{}
	for _, line := range lines {
		want[line] = copies
	}
	if diff := cmp.Diff(want, c.told()); diff != "" || c.Backlog().Dead > 0 {
		c.t.Fatalf("%s, with %d dead events (-want +got):\n%s", when, c.Backlog().Dead, diff)
	}
}

func TestCapturesGiveTheirCallsInAnyOrderAndAfterASweep(t *testing.T) {
	t.Parallel()
	conference := []string{"inbound 0138 to 0100 answered after 15", "inbound 0139 to 0100 abandoned after 45", "north owes 0139"}
	for _, tt := range []struct {
		file  string
		desks []string
		want  []string
	}{
		{"twilio-conference", nil, conference},
		{"twilio-conference", []string{"+12025550111"}, conference},
		{"telnyx-conference-dialled-desk", nil, []string{"inbound 0124 to 0100 answered after 10"}},
		{"twilio-overflow-to-other-site", nil, []string{"inbound 0142 to 0100 abandoned after 40", "north owes 0142"}},
		{"twilio-sip-desk-calls-back", nil, []string{
			"inbound 0145 to 0100 abandoned after 30", "outbound 0100 to 0145 answered after 10",
			"inbound 0146 to 0100 abandoned after 30", "outbound 0100 to 0146 answered after 10",
		}},
	} {
		t.Run(tt.file, func(t *testing.T) {
			t.Parallel()
			name, _, _ := strings.Cut(tt.file, "-")
			c := newClinic(t, name, tt.desks...)
			c.play(tt.file)
			c.expect("by webhooks", tt.want...)
			if name == "twilio" {
				did, err := c.Reconciler().SweepNow(t.Context(), c.source, midnight)
				if err != nil || did.Stored == 0 || did.Recovered > 0 {
					t.Fatalf("the sweep did %+v: %v", did, err)
				}
				c.Settle()
				c.expect("after a sweep", tt.want...)
			}
			c.Requeue()
			c.expect("after a replay", tt.want...)
		})
	}
}
