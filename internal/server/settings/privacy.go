package settings

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/patient"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

// erasuresShown keeps the page short. The audit log has every erasure.
const erasuresShown = 50

func (h *Handlers) privacyPage(f *server.Form) error { return h.showPrivacy(f, pages.PrivacyView{}) }

// showPrivacy draws the page around whatever was typed.
func (h *Handlers) showPrivacy(f *server.Form, view pages.PrivacyView) error {
	ctx, done := f.Context(), f.R.URL.Query().Get("done")
	retention, oldest, err := vault.ReadRetention(ctx, h.DB)
	if err != nil {
		return err
	}
	view.Kept = "Raw events are kept " + retention.String() + "."
	if done == "retention" {
		f.Result.Done = "Saved. " + view.Kept
	}
	if !oldest.IsZero() {
		view.Kept += " The oldest is from " + oldest.In(f.Now.Location()).Format("2 January 2006") + "."
	}
	if view.Days == "" {
		view.Forever, view.Days = retention == vault.Forever, strconv.Itoa(int(cmp.Or(retention, vault.UsualRetention)))
	}

	erasures, err := privacy.List(ctx, h.DB, h.Eraser.Sources.Keyring)
	if err != nil {
		return err
	}
	for i, e := range erasures {
		if done == strconv.Itoa(int(e.ID)) && e.Finished {
			f.Result.Done = privacy.Summary(e.Entry) + " " + privacy.Elsewhere
		}
		if view.AnyLocked = view.AnyLocked || e.Locked; i < erasuresShown {
			view.Erasures = append(view.Erasures, pages.ErasureRow{
				When: f.When(e.ErasedAt), By: e.ErasedBy, Finished: e.Finished, Locked: e.Locked, Calls: e.Calls, Events: e.Events, Notes: e.Notes,
			})
		}
	}
	view.Frame, view.Result = h.PageFrame(f.Viewer, templates.SectionSettings, "Privacy"), f.Result
	return f.Render(pages.Privacy(view))
}

func (h *Handlers) askPrivacy(f *server.Form, view pages.PrivacyQuestionView) error {
	view.Frame = h.PageFrame(f.Viewer, templates.SectionSettings, "Privacy") // A title ends up in the browser's history.
	return server.Render(f.W, f.R, http.StatusOK, pages.PrivacyQuestion(view))
}

// retentionChange asks first if the change would remove anything at once.
func (h *Handlers) retentionChange(f *server.Form) error {
	typed := f.Typed("days")
	if f.Value("keep") == "forever" {
		typed = "forever"
	}
	wanted, err := vault.ParseRetention(typed)
	if f.Refuse("Nothing was changed", err) {
		return h.showPrivacy(f, pages.PrivacyView{Days: typed})
	}
	retention, oldest, err := vault.ReadRetention(f.Context(), h.DB)
	if err != nil {
		return err
	}
	shorter := retention == vault.Forever || wanted < retention
	if shorter && wanted.Outlived(oldest, f.Now) && f.Value("confirm") == "" {
		server.AuditDetail(f.R, "only asked: "+wanted.String())
		return h.askPrivacy(f, pages.PrivacyQuestionView{
			Question: "Keep raw events " + wanted.String() + "?", Button: "Remove older events", Action: privacyPath, Field: "days", Value: typed,
			Effects: []string{
				"Raw events from before " + wanted.Cutoff(f.Now).Format("2 January 2006") + " are removed now, and can no longer be inspected or replayed.",
				"Their calls, and every figure, stay.",
			},
		})
	}
	server.AuditDetail(f.R, wanted.String())
	if err := vault.SetRetention(f.Context(), h.DB, wanted); err != nil {
		return err
	}
	return f.Finish(privacyPath, "retention")
}

// refuseErasure shows a refusal with the number still in its box, and returns any other error.
func (h *Handlers) refuseErasure(f *server.Form, err error) error {
	if !f.Refuse("Nothing was erased", err) {
		return err
	}
	return h.showPrivacy(f, pages.PrivacyView{Number: f.Typed("number")})
}

func (h *Handlers) callerFind(f *server.Form) error {
	caller, err := privacy.Find(f.Context(), h.DB, f.Value("number"))
	if err != nil {
		return h.refuseErasure(f, err)
	}
	held := fmt.Sprintf("Callvault holds %s from or to this number.", templates.CountOf(caller.Calls, "call"))
	listed, err := patient.Lookup(f.Context(), h.DB, caller.Number)
	if err != nil {
		return err
	}
	if n := len(listed.For(caller.Number, f.Viewer.Scope)); n > 0 {
		held += " The patient list has " + templates.CountOf(n, "name") + " under it. Everyone who has the number is taken off that list, and left out of later uploads."
	} else if caller.Calls == 0 {
		held += " Check that it is the right one."
	}
	return h.askPrivacy(f, pages.PrivacyQuestionView{
		Question: "Erase " + format.Number(caller.Number, "") + "?", Button: "Erase this caller", Action: privacyPath + "/erase", Field: "number", Value: caller.Number,
		Effects: []string{
			held,
			"The number and staff’s notes about the caller are removed. So are their name, transcripts, keys pressed and links to recordings in raw events. A call-back that is still open leaves the list.",
			"The calls still count in totals. If they ring again, that call is recorded as usual.",
			privacy.Elsewhere,
			"With years of events it takes some minutes. It goes on if you close the page.",
		},
	})
}

var errErasing = refusal.Invalid("another erasure is under way; try again when the list shows it as done")

func (h *Handlers) callerErase(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	ctx, cancel := server.ExtendDeadline(w, r)
	defer cancel()
	f, err := h.NewForm(w, r.WithContext(ctx), v)
	if err != nil {
		return err
	}
	if f.Value("confirm") == "" {
		return refusal.Invalid("An erasure has to be confirmed. Open Settings, then Privacy.")
	}
	caller, err := privacy.Find(ctx, h.DB, f.Value("number"))
	if err != nil {
		return h.refuseErasure(f, err)
	}
	if !h.erasing.TryLock() {
		return h.refuseErasure(f, errErasing)
	}
	defer h.erasing.Unlock()
	// Half an erasure is of no use, so it outlasts a closed tab and a proxy's patience.
	done, err := h.Eraser.Erase(context.WithoutCancel(ctx), caller, v.Name)
	if err != nil {
		return h.refuseErasure(f, err)
	}
	server.AuditDetail(r, privacy.Summary(done))
	return f.Finish(privacyPath, strconv.Itoa(int(done.ID)))
}

const privacyPath = string(templates.TabPrivacy)
