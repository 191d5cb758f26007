package telnyx

import (
	"errors"
	"net/http"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// newestRecords gathers the newest records of several lists, any of which an account may lack.
type newestRecords struct {
	records         []provider.Record
	answered        bool
	refused, failed error
}

func (n *newestRecords) keep(records []provider.Record) error {
	n.records = append(n.records, records...)
	return nil
}

// note takes the result of reading one list.
func (n *newestRecords) note(err error) {
	switch {
	case err == nil, errors.Is(err, errMorePages):
		n.answered = true
	case unavailable(err):
		n.refused = errors.Join(n.refused, err)
	default:
		n.failed = errors.Join(n.failed, err)
	}
}

// result is an error if no list could be read, since that must not pass for a quiet spell.
func (n *newestRecords) result() ([]provider.Record, error) {
	if !n.answered {
		return n.records, errors.Join(n.failed, n.refused)
	}
	return n.records, n.failed
}

// unavailable reports whether the account or its key has no such endpoint.
func unavailable(err error) bool {
	status := rest.Status(err)
	return status == http.StatusForbidden || status == http.StatusNotFound
}
