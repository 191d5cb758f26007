package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/privacy"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault"
	"callvault/web/templates"
)

// erasuresShown keeps the page short. The audit log has every erasure.
const erasuresShown = 50

func (s *Server) privacyPage(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	f, err := s.readAccessForm(w, r, v)
	if err != nil {
		return err
	}
	return s.showPrivacy(f, templates.PrivacyView{})
}

// showPrivacy draws the page around whatever was typed.
func (s *Server) showPrivacy(f *accessForm, view templates.PrivacyView) error {
	ctx, done := f.r.Context(), f.r.URL.Query().Get("done")
	retention, oldest, err := vault.ReadRetention(ctx, s.Queries)
	if err != nil {
		return err
	}
	view.Kept = "Raw events are kept " + retention.String() + "."
	if done == "retention" {
		f.result.Done = "Saved. " + view.Kept
	}
	if !oldest.IsZero() {
		view.Kept += " The oldest is from " + oldest.In(f.now.Location()).Format("2 January 2006") + "."
	}
	if view.Days == "" {
		view.Forever, view.Days = retention == vault.Forever, strconv.Itoa(int(cmp.Or(retention, vault.UsualRetention)))
	}

	erasures, err := privacy.List(ctx, s.Queries, s.eraser.Sources.Keyring)
	if err != nil {
		return err
	}
	for i, e := range erasures {
		if done == strconv.Itoa(int(e.ID)) && e.Finished {
			f.result.Done = privacy.Summary(e.Erasure) + " " + privacy.Elsewhere
		}
		if view.AnyLocked = view.AnyLocked || e.Locked; i < erasuresShown {
			view.Erasures = append(view.Erasures, templates.ErasureRow{
				When: f.when(e.ErasedAt), By: e.ErasedBy, Finished: e.Finished, Locked: e.Locked, Calls: e.Calls, Events: e.Events, Notes: e.Notes,
			})
		}
	}
	view.Frame, view.Result = s.pageFrame(f.viewer, templates.SectionSettings, "Privacy"), f.result
	return render(f.w, f.r, f.status, templates.Privacy(view))
}

func (s *Server) askPrivacy(f *accessForm, view templates.PrivacyQuestionView) error {
	view.Frame = s.pageFrame(f.viewer, templates.SectionSettings, "Privacy") // A title ends up in the browser's history.
	return render(f.w, f.r, http.StatusOK, templates.PrivacyQuestion(view))
}

// retentionChange asks first if the change would remove anything at once.
func (s *Server) retentionChange(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	f, err := s.readAccessForm(w, r, v)
	if err != nil {
		return err
	}
	typed := f.typed("days")
	if f.value("keep") == "forever" {
		typed = "forever"
	}
	wanted, err := vault.ParseRetention(typed)
	if err != nil {
		f.status, f.result.Error = http.StatusBadRequest, "Nothing was changed: "+err.Error()+"."
		return s.showPrivacy(f, templates.PrivacyView{Days: typed})
	}
	retention, oldest, err := vault.ReadRetention(r.Context(), s.Queries)
	if err != nil {
		return err
	}
	shorter := retention == vault.Forever || wanted < retention
	if shorter && wanted.Outlived(oldest, f.now) && f.value("confirm") == "" {
		auditDetail(r, "only asked: "+wanted.String())
		return s.askPrivacy(f, templates.PrivacyQuestionView{
			Question: "Keep raw events " + wanted.String() + "?", Button: "Remove older events", Action: privacyPath, Field: "days", Value: typed,
			Effects: []string{
				"Raw events from before " + wanted.Cutoff(f.now).Format("2 January 2006") + " are removed now, and can no longer be inspected or replayed.",
				"Their calls, and every figure, stay.",
			},
		})
	}
	auditDetail(r, wanted.String())
	if err := vault.SetRetention(r.Context(), s.Queries, wanted); err != nil {
		return err
	}
	return f.finish(privacyPath, "retention")
}

// refuseErasure shows a refusal with the number still in its box, and returns any other error.
func (s *Server) refuseErasure(f *accessForm, err error) error {
	refused, ok := refusal.As(err)
	if !ok {
		return err
	}
	f.status, f.result.Error = http.StatusBadRequest, "Nothing was erased: "+refused.Message+"."
	return s.showPrivacy(f, templates.PrivacyView{Number: f.typed("number")})
}

func (s *Server) callerFind(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	f, err := s.readAccessForm(w, r, v)
	if err != nil {
		return err
	}
	caller, err := privacy.Find(r.Context(), s.Queries, f.value("number"))
	if err != nil {
		return s.refuseErasure(f, err)
	}
	held := fmt.Sprintf("Callvault holds %s from or to this number.", countOf(caller.Calls, "call", "calls"))
	if caller.Calls == 0 {
		held += " Check that it is the right one."
	}
	return s.askPrivacy(f, templates.PrivacyQuestionView{
		Question: "Erase " + spellNumber(caller.Number, "") + "?", Button: "Erase this caller", Action: privacyPath + "/erase", Field: "number", Value: caller.Number,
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

func (s *Server) callerErase(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	ctx, cancel := takeLonger(w, r)
	defer cancel()
	f, err := s.readAccessForm(w, r.WithContext(ctx), v)
	if err != nil {
		return err
	}
	if f.value("confirm") == "" {
		return badRequest("An erasure has to be confirmed. Open Settings, then Privacy.")
	}
	caller, err := privacy.Find(ctx, s.Queries, f.value("number"))
	if err != nil {
		return s.refuseErasure(f, err)
	}
	select {
	case s.erasing <- struct{}{}:
		defer func() { <-s.erasing }()
	default:
		return s.refuseErasure(f, errErasing)
	}
	// Half an erasure is of no use, so it outlasts a closed tab and a proxy's patience.
	done, err := s.eraser.Erase(context.WithoutCancel(ctx), caller, v.Name)
	if err != nil {
		return s.refuseErasure(f, err)
	}
	auditDetail(r, privacy.Summary(done))
	return f.finish(privacyPath, strconv.Itoa(int(done.ID)))
}
