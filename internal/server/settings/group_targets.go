package settings

import (
	"cmp"
	"fmt"
	"slices"

	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/settings"
)

func (h *Handlers) drawGroupTargets(f *server.Form, refused error) error {
	frame, err := h.frame(f, "Targets for the group", refused)
	if err != nil {
		return err
	}
	group := f.Directory.GroupTargets()
	view := pages.GroupTargetsView{
		SetupFrame: frame, Locked: group.Locked, Lock: group.Locked, Since: f.Trimmed("since"),
		Target: cmp.Or(f.Trimmed("target"), fmt.Sprint(group.Newest().TargetS)), Short: cmp.Or(f.Trimmed("short"), fmt.Sprint(group.Newest().ShortS)),
	}
	if refused != nil {
		view.Lock = f.Trimmed("lock") != ""
	} else if from := group.Newest().From; from.After(f.Directory.Unassigned().Day(h.Now())) {
		view.Since = from.String() // Saving the form as it stands does not bring a planned target forward.
	}
	for _, t := range slices.Backward(group.History) {
		view.History = append(view.History, fmt.Sprintf("%s (%s)", spellTargets(t), t.When()))
	}
	for _, site := range f.Directory.OffGroupTargets(h.Now()) {
		view.Differing = append(view.Differing, site.Name)
	}
	return f.Render(pages.GroupTargets(view))
}

func (h *Handlers) groupTargetsSet(f *server.Form) error {
	err := h.EditPractice(f.Context(), func(e *practice.Editor) error {
		target, err := wholeNumber("the time to answer within", f.Trimmed("target"))
		if err != nil {
			return err
		}
		short, err := wholeNumber("the limit for quick hang-ups", f.Trimmed("short"))
		if err != nil {
			return err
		}
		since, err := optionalDate(f.Trimmed("since"))
		if err != nil {
			return err
		}
		if since, err = e.SetGroupTargets(f.Context(), target, short, since, h.Now()); err != nil {
			return err
		}
		lock := f.Trimmed("lock") != ""
		server.AuditDetail(f.R, fmt.Sprintf("target %d s, quick hang-ups %d s, from %s, locked: %t", target, short, since, lock))
		return e.LockTargets(f.Context(), lock)
	})
	if err != nil {
		return h.drawGroupTargets(f, err)
	}
	return f.Finish(string(templates.TabSites), "targets-set")
}

func (h *Handlers) groupTargetsUnlock(f *server.Form) error {
	if err := h.EditPractice(f.Context(), func(e *practice.Editor) error { return e.LockTargets(f.Context(), false) }); err != nil {
		return err
	}
	server.AuditDetail(f.R, "unlocked")
	return f.Finish(string(templates.TabSites), "targets-unlocked")
}
