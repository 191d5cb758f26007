package callbacks

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

// A recipient in a form is one of these, and then an e-mail address or a site's id.
const (
	personPrefix = "person:"
	sitePrefix   = "site:"
)

// colleagues lists the others to whom a row can be handed, by name.
func (h *Handlers) colleagues(ctx context.Context, viewer auth.Viewer, names auth.Names) ([]auth.Account, error) {
	users, err := h.Accounts.Users(ctx)
	users = slices.DeleteFunc(users, func(u auth.Account) bool { return u.Invited || u.Name == viewer.Name })
	slices.SortFunc(users, func(a, b auth.Account) int {
		return strings.Compare(strings.ToLower(names.Of(a.Name)), strings.ToLower(names.Of(b.Name)))
	})
	return users, err
}

// recipients is where a site's rows can be handed. Of a site outside the viewer's scope it gives only the name.
func (q Query) recipients(siteID int32, colleagues []auth.Account) (to pages.Recipients) {
	for _, u := range colleagues {
		if u.Scope.Allows(siteID) {
			to.Colleagues = append(to.Colleagues, templates.Option{Value: personPrefix + u.Name, Label: q.people.Of(u.Name)})
		}
	}
	for _, site := range q.Directory.Sites() {
		if site.ID != siteID {
			to.Sites = append(to.Sites, templates.Option{Value: sitePrefix + strconv.Itoa(int(site.ID)), Label: site.Name})
		}
	}
	return to
}

// parseRecipient gives the zero value, which no hand-over takes, for anything that recipients does not write.
func parseRecipient(text string) callback.Recipient {
	if email, ok := strings.CutPrefix(text, personPrefix); ok && strings.ToValidUTF8(email, "") == email && !strings.ContainsRune(email, 0) {
		return callback.Recipient{Person: email}
	}
	id, err := strconv.ParseInt(strings.TrimPrefix(text, sitePrefix), 10, 32)
	if err != nil {
		return callback.Recipient{}
	}
	return callback.Recipient{SiteID: int32(id)}
}
