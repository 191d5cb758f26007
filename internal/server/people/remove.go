package people

import (
	"fmt"
	"slices"
	"strconv"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/people"
)

func (h *Handlers) personRemove(f *form, user auth.Account) error {
	tokens, err := h.Accounts.TokensMadeBy(f.Context(), user.Name)
	if err != nil {
		return err
	}
	invitees, err := h.inviteeTicks(f, user)
	if err != nil {
		return err
	}
	view := pages.ConfirmView{
		Tab: templates.TabPeople, BackURL: personPath(user), Question: "Remove " + user.Name + "?", Button: "Remove", Danger: true, Tokens: tokens, Invitees: invitees,
		Effect: "They are signed out everywhere, and their open screens close within seconds. Callers they had claimed are free for others. Their call-back notes and their lines in the audit log stay.",
	}
	return h.confirm(f, view, func() error {
		var others []string
		for _, invitee := range invitees {
			if invitee.Ticked {
				others = append(others, invitee.Email)
			}
		}
		if len(others) != len(f.R.PostForm["also"]) {
			return refusal.Invalid("someone whom you ticked is no longer on the list; check it, and try again")
		}
		if err := h.Accounts.As(f.Viewer).RemoveUser(f.Context(), user.Name, others...); err != nil {
			return err
		}
		if len(others) == 0 {
			return f.Finish(peoplePath, "removed")
		}
		server.AuditDetail(f.R, fmt.Sprintf("%s, with %d whom they invited", audit.Name(user.Name), len(others)))
		// A line each, since one line has no room for a whole team.
		line := h.AuditBy(f.R, f.Viewer)
		for _, email := range others {
			line.Action, line.Detail, line.Outcome = "user.remove", audit.Name(email)+", together with "+audit.Name(user.Name), audit.Done
			if _, err := audit.Write(f.Context(), h.DB, line); err != nil {
				return err
			}
		}
		return f.Finish(peoplePath, "several")
	})
}

// inviteeTicks starts with nobody ticked, since most are colleagues who still answer the phones.
func (h *Handlers) inviteeTicks(f *form, user auth.Account) ([]pages.InviteeTick, error) {
	invitees, err := h.Accounts.As(f.Viewer).Invitees(f.Context(), user.Name)
	if err != nil {
		return nil, err
	}
	ticks := make([]pages.InviteeTick, len(invitees))
	for i, invitee := range invitees {
		id := strconv.Itoa(int(invitee.ID))
		ticks[i] = pages.InviteeTick{PersonRow: h.personRow(f, invitee.Account), ID: id, Through: invitee.Through, Ticked: slices.Contains(f.R.PostForm["also"], id)}
		if invitee.Role == auth.Admin {
			if ticks[i].Tokens, err = h.Accounts.TokensMadeBy(f.Context(), invitee.Name); err != nil {
				return nil, err
			}
		}
	}
	return ticks, nil
}
