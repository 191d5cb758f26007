package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"

	"callvault/internal/access/audit"
	"callvault/internal/practice"
)

// auditSubject is the detail of a line whose handler gives none: what the
// address names, and which filters it has. Typed text is never copied.
func (s *Server) auditSubject(r *http.Request, outcome audit.Outcome) string {
	var parts []string
	if id, err := uuid.Parse(r.PathValue("id")); err == nil {
		parts = append(parts, "call "+id.String())
	} else if r.PathValue("id") != "" && outcome == audit.Done {
		// Only success shows that the id is one of ours.
		parts = append(parts, r.URL.Path)
	}
	query := r.URL.Query()
	for _, slug := range append(query["site"], r.PathValue("site")) {
		if _, ok := s.Practice.Current().SiteBySlug(slug); ok {
			parts = append(parts, "site "+slug)
		}
	}
	for _, name := range []string{"from", "to"} {
		if date, err := practice.ParseDate(query.Get(name)); err == nil {
			parts = append(parts, name+" "+date.String())
		}
	}
	if query.Get("search") != "" {
		query.Set("number", "sealed")
	}
	for _, name := range CallFilterParams {
		if query.Get(name) != "" && !slices.Contains([]string{"site", "from", "to"}, name) {
			parts = append(parts, "by "+name)
		}
	}
	return strings.Join(parts, ", ")
}

var (
	// CommonFilterParams is what the history page and the API both take.
	CommonFilterParams = []string{
		"site", "from", "to", "outcome", "direction", "queue", "agent",
		"wait_min", "wait_max", "talk_min", "service", "hours", "weekday", "slot", "unreached",
	}
	CallFilterParams = append(slices.Clone(CommonFilterParams), "number", "provider_call_id")
)
