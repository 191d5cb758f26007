package people

import (
	"strconv"

	"callvault/internal/access/audit"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

func (h *Handlers) auditRetention(f *form) error {
	was, err := audit.ReadRetention(f.Context(), h.DB)
	if err != nil {
		return err
	}
	view := pages.ConfirmView{
		Tab: templates.TabAudit, BackURL: auditPath, Question: "How long is the audit log kept?", Button: "Save",
		Effect:      "Older lines are deleted for good within the hour, so export the log before you shorten this. Six years is usual, since HIPAA has a practice keep its required records for that long.",
		ChoiceLabel: "Keep each line", ChoiceName: "years", Choice: templates.Choice{Chosen: strconv.Itoa(int(was))},
	}
	for _, r := range audit.Retentions {
		view.Choice.Options = append(view.Choice.Options, templates.Option{Value: strconv.Itoa(int(r)), Label: "For " + r.String()})
	}
	return h.confirm(f, view, func() error {
		years, err := strconv.ParseInt(f.Value("years"), 10, 32)
		if err != nil {
			return refusal.Invalid("choose how long to keep it")
		}
		if err := audit.SetRetention(f.Context(), h.DB, audit.Retention(years)); err != nil {
			return err
		}
		server.AuditDetail(f.R, "for "+audit.Retention(years).String()+"; was for "+was.String())
		return server.Redirect(f.W, f.R, auditPath)
	})
}
