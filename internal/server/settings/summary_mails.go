package settings

import (
	"context"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/server/format"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// summaryMails lists who gets a summary by e-mail, and how the latest fared.
func (h *Handlers) summaryMails(ctx context.Context) (rows []pages.SummaryMailRow, err error) {
	subscriptions, err := h.Digests.Subscriptions(ctx)
	for _, sub := range subscriptions {
		var when []string
		for _, s := range sub.Schedules {
			when = append(when, s.String())
		}
		row := pages.SummaryMailRow{Name: sub.ShownName(), When: strings.Join(when, ". "), State: templates.Badge{Text: "None yet", Tone: templates.Plain}}
		if len(sub.Deliveries) > 0 {
			d, troubled := sub.Trouble()
			if !troubled {
				d = sub.Deliveries[0]
			}
			if row.State, row.Note = format.DigestBadges[d.State], d.Dates.String(); d.Troubled() {
				row.Note = format.DigestTrouble(d, auth.Admin)
			}
		}
		rows = append(rows, row)
	}
	return rows, err
}
