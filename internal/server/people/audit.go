package people

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/insight/lookup"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

const (
	auditPath    = string(templates.TabAudit)
	auditPerPage = 50
)

var (
	auditParams = []string{"person", "action", "result", "text", "from", "to"}
	auditBadges = map[audit.Outcome]templates.Badge{
		audit.Done:       {Text: "Done", Tone: templates.Plain},
		audit.Refused:    {Text: "Refused", Tone: templates.Warn},
		audit.Failed:     {Text: "Failed", Tone: templates.Bad},
		audit.Unfinished: {Text: "Unfinished", Tone: templates.Vague},
	}
)

// auditWords is typed text without any phone number. A network address has as many digits, and is kept.
func auditWords(typed string) string {
	if address, err := netip.ParseAddr(strings.TrimSpace(typed)); err == nil {
		return address.WithZone("").String()
	}
	return audit.Scrub(typed)
}

// findAuditID looks up the form's text. An id that auditWords would take for a phone number is replaced there by our own.
func (h *Handlers) findAuditID(ctx context.Context, form url.Values) (lookup.Found, error) {
	typed := strings.TrimSpace(form.Get("text"))
	if _, err := netip.ParseAddr(typed); err == nil {
		return lookup.Found{}, nil
	}
	named, err := h.Finder.Find(ctx, typed)
	if errors.Is(err, lookup.ErrTooSlow) && auditWords(typed) == typed {
		return named, nil // It may be no id at all, such as a token's name, and can be looked for as text.
	}
	if !named.Empty() && auditWords(typed) != typed {
		form.Set("text", named.String())
	}
	return named, err
}

// auditAddress has the filters, with any number that was typed left behind.
func auditAddress(values url.Values) url.Values {
	address := url.Values{}
	for _, name := range auditParams {
		value := values.Get(name)
		switch name {
		case "text":
			value = auditWords(value)
		case "person":
			value = audit.Name(value)
		}
		if value != "" {
			address.Set(name, value)
		}
	}
	return address
}

// auditSearch takes the form as a POST, so that what was typed never gets into an address.
func (h *Handlers) auditSearch(w http.ResponseWriter, r *http.Request, _ auth.Viewer) error {
	if _, err := h.findAuditID(r.Context(), r.PostForm); err != nil {
		return err
	}
	return server.Redirect(w, r, server.WithQuery(auditPath, auditAddress(r.PostForm)))
}

// auditQuery is what the address of the page or of its export asks for.
type auditQuery struct {
	filter  audit.Filter
	address url.Values
	now     time.Time // by the viewer's clock
}

func (h *Handlers) readAuditQuery(w http.ResponseWriter, r *http.Request, v auth.Viewer) (q auditQuery, err error) {
	params, err := server.ReadParams(r)
	if err != nil {
		return q, err
	}
	f, err := h.NewForm(w, r, v)
	if err != nil {
		return q, err
	}
	named, err := h.findAuditID(r.Context(), params.Values)
	if err != nil {
		return q, err
	}
	filter, err := auditFilter(params, f.Now.Location())
	if err != nil {
		return q, err
	}
	// Whoever opened one of a call's raw events has seen the call.
	filter.Calls = named.Calls
	if filter.Events, err = h.Finder.Events(r.Context(), named); err != nil {
		return q, err
	}
	if filter.Words == named.String() {
		filter.Words = "" // As text, "event 12" would find event 123.
	}
	// The line about this very request is not finished yet.
	filter.BeforeID = cmp.Or(filter.BeforeID, server.AuditLineID(r))
	return auditQuery{filter, auditAddress(params.Values), f.Now}, nil
}

func (h *Handlers) auditPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := h.readAuditQuery(w, r, v)
	if err != nil {
		return err
	}
	retention, err := audit.ReadRetention(r.Context(), h.DB)
	if err != nil {
		return err
	}
	filter, address := q.filter, q.address
	entries, more, err := audit.Search(r.Context(), h.DB, filter, auditPerPage)
	if err != nil {
		return err
	}
	actors, actions, err := audit.Names(r.Context(), h.DB)
	if err != nil {
		return err
	}

	results := templates.Options(audit.Outcomes, func(o audit.Outcome) string { return auditBadges[o].Text }, templates.Option{Label: "Any result"})
	view := pages.AuditView{
		Frame: h.PageFrame(v, templates.SectionSettings, "Audit log"), Zone: q.now.Location().String(), Filtered: len(address) > 0,
		Person: auditChoice("Anyone", actors, filter.Actor, audit.Name), Action: auditChoice("Any action", actions, filter.Action, audit.ActionName),
		Result: templates.Choice{Chosen: string(filter.Outcome), Options: results},
		Text:   address.Get("text"), From: address.Get("from"), To: address.Get("to"),
		Kept: retention.String(), ExportURL: server.WithQuery(auditPath+".csv", address),
	}
	for _, e := range entries {
		at := e.At.In(q.now.Location())
		view.Rows = append(view.Rows, pages.AuditRow{
			Day: format.Day(at, q.now), Time: at.Format(time.TimeOnly), Actor: e.Actor, Via: string(e.Via), Address: e.Address,
			Action: audit.ActionName(e.Action), Detail: e.Detail, Result: auditBadges[e.Outcome],
		})
	}
	if r.URL.Query().Get("before") != "" {
		view.NewestURL = server.WithQuery(auditPath, address)
	}
	if more {
		address.Set("before", strconv.FormatInt(entries[len(entries)-1].ID, 10))
		view.OlderURL = server.WithQuery(auditPath, address)
	}
	return server.Render(w, r, http.StatusOK, pages.Audit(view))
}

func auditFilter(p server.Params, zone *time.Location) (audit.Filter, error) {
	f := audit.Filter{Actor: audit.Name(p.Get("person")), Action: p.Get("action"), Words: auditWords(p.Get("text"))}
	from, fromErr := p.Date("from")
	to, toErr := p.Date("to")
	outcome, outcomeErr := server.Choice(p, "result", audit.Outcomes)
	if err := cmp.Or(fromErr, toErr, outcomeErr); err != nil {
		return f, err
	}
	if f.Outcome = outcome; !from.IsZero() {
		f.From = from.Start(zone)
	}
	if !to.IsZero() {
		f.To = to.AddDays(1).Start(zone)
	}
	if before := p.Get("before"); before != "" {
		var err error
		if f.BeforeID, err = strconv.ParseInt(before, 10, 64); err != nil || f.BeforeID < 1 {
			return f, refusal.Invalid("The link to this page is damaged. Open the audit log and start from the newest.")
		}
	}
	return f, nil
}

// auditChoice offers what is chosen even if no line has it, so the form never hides a filter.
func auditChoice(all string, values []string, chosen string, label func(string) string) templates.Choice {
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(values, chosen)
	}
	choice := templates.Choice{Chosen: chosen, Options: templates.Options(values, label, templates.Option{Label: all})}
	slices.SortFunc(choice.Options[1:], func(a, b templates.Option) int { return cmp.Compare(a.Label, b.Label) })
	return choice
}
