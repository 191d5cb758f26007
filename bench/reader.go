package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/practice"
)

// reader is an admin who asks the filled database for pages.
type reader struct {
	base, token string
	lastDay     time.Time // of the fill, which may have been made on an earlier day
}

func newReader(ctx context.Context, s *target) (*reader, error) {
	tokens, err := s.db.addTokens(ctx, auth.Admin, practice.Scope{All: true})
	if err != nil {
		return nil, err
	}
	r := &reader{base: "http://" + s.address, token: tokens[0]}
	return r, s.db.QueryRow(ctx, "SELECT min(created_at) FROM sites").Scan(&r.lastDay)
}

// days returns the parameters for so many days, of which the last is ago days before the fill's last.
func (r *reader) days(count, ago int) string {
	to := r.lastDay.UTC().AddDate(0, 0, -ago)
	return "from=" + to.AddDate(0, 0, 1-count).Format(time.DateOnly) + "&to=" + to.Format(time.DateOnly)
}

// The zero Transport uses no proxy.
var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: 10 * time.Minute}

// get reads a whole reply, which must be 200.
func (r *reader) get(ctx context.Context, path string) (size, error) {
	var read size
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.base+path, nil)
	if err != nil {
		return read, err
	}
	req.Header.Set("Authorization", "Bearer "+r.token)
	reply, err := client.Do(req)
	if err != nil {
		return read, err
	}
	defer func() { _ = reply.Body.Close() }()
	if _, err = io.Copy(&read, reply.Body); err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s was answered %s", path, reply.Status)
	}
	return read, err
}

// size measures what is written to it.
type size struct{ bytes, lines int }

func (s *size) Write(p []byte) (int, error) {
	s.bytes += len(p)
	s.lines += bytes.Count(p, []byte("\n"))
	return len(p), nil
}
