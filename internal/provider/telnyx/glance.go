package telnyx

import (
	"errors"
	"net/http"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// glance gathers the newest records of several lists, any of which an account may lack.
type glance struct {
	records         []provider.Record
	answered        bool
	refused, failed error
}

func (g *glance) keep(records []provider.Record) error {
	g.records = append(g.records, records...)
	return nil
}

// note takes the result of reading one list.
func (g *glance) note(err error) {
	switch {
	case err == nil, errors.Is(err, errMorePages):
		g.answered = true
	case unavailable(err):
		g.refused = errors.Join(g.refused, err)
	default:
		g.failed = errors.Join(g.failed, err)
	}
}

// result is an error if no list could be read, since that must not pass for a quiet spell.
func (g *glance) result() ([]provider.Record, error) {
	if !g.answered {
		return g.records, errors.Join(g.failed, g.refused)
	}
	return g.records, g.failed
}

// unavailable reports whether the account or its key has no such endpoint.
func unavailable(err error) bool {
	status := rest.Status(err)
	return status == http.StatusForbidden || status == http.StatusNotFound
}
