package rest_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"callvault/internal/provider/rest"
)

type notedHolds struct{ holds []time.Duration }

func (*notedHolds) Wait(context.Context, rest.Limit) error { return nil }

func (n *notedHolds) Hold(_ context.Context, _ rest.Limit, d time.Duration) error {
	n.holds = append(n.holds, d)
	return nil
}

func TestRefusalsAreWaitedOutAsTheProviderAsks(t *testing.T) {
	now := time.Date(2026, 3, 3, 15, 0, 0, 0, time.UTC)
	cases := []struct {
		name, method  string
		status        int
		header, value string
		holds         []time.Duration
	}{
		{"seconds", "", 429, "Retry-After", "7", []time.Duration{7 * time.Second}},
		{"a date", "", 503, "Retry-After", now.Add(time.Minute).Format(http.TimeFormat), []time.Duration{time.Minute}},
		{"a reset", "", 429, "X-Ratelimit-Reset", "12", []time.Duration{12 * time.Second}},
		{"no word", "POST", 429, "X-Other", "", []time.Duration{30 * time.Second}},
		{"a failed POST may have happened", "POST", 500, "X-Other", "", nil},
		{"a redirect would carry the credentials off", "", 302, "Location", "/elsewhere", nil},
	}
	for _, c := range cases {
		requests := 0
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if requests++; requests == 1 {
				w.Header().Set(c.header, c.value)
				http.Error(w, "+12025550143", c.status)
			}
		}))
		limiter := &notedHolds{}
		client, err := rest.NewClient(api.URL, rest.Env{Limiter: limiter, Now: func() time.Time { return now }})
		if err != nil {
			t.Fatal(err)
		}
		// Only the path of a link is followed, so this reaches our own server.
		_, err = client.Do(t.Context(), rest.Request{Method: c.method, Target: "http://127.0.0.1:1/calls?from=%2B12025550143", Limit: rest.Limit{Penalty: 30 * time.Second}})
		api.Close()
		if !slices.Equal(limiter.holds, c.holds) || requests != 1+len(c.holds) || (err == nil) != (c.holds != nil) {
			t.Errorf("%s: holds %v, %d requests, error %v", c.name, limiter.holds, requests, err)
		}
		if err != nil && strings.Contains(err.Error(), "5550143") {
			t.Errorf("%s: the error names a caller: %v", c.name, err)
		}
	}
}

func TestCredentialsNeverTravelInTheClear(t *testing.T) {
	if _, err := rest.NewClient("http://api.example.com", rest.Env{}); err == nil {
		t.Error("plain HTTP to another machine was allowed")
	}
}
