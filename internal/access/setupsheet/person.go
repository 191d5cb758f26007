package setupsheet

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

func (r row) role() auth.Role { return auth.Role(strings.ToLower(r.text(colRole))) }

// adminsFirst lets a file hand over from the last admin to another, whichever row comes first.
func adminsFirst(people []row) []row {
	var admins, others []row
	for _, person := range people {
		if person.role() == auth.Admin {
			admins = append(admins, person)
		} else {
			others = append(others, person)
		}
	}
	return append(admins, others...)
}

func (r *run) person(ctx context.Context, row row, line *Line) error {
	line.Subject = cmp.Or(row.text(colEmail), row.text(colName))
	email, err := auth.CleanEmail(row.text(colEmail))
	if err == nil {
		line.Subject, err = email, r.once(line, email)
	}
	if err := line.refuse(err); err != nil {
		return err
	}
	if i := slices.IndexFunc(onlyOfSites, func(c column) bool { return row.cells[c] != "" }); i >= 0 {
		line.fault("a row with an Email or a Role is a person, so it cannot have %s; give sites and people rows of their own", onlyOfSites[i])
	}
	var user auth.Account
	if i := slices.IndexFunc(r.users, func(u auth.Account) bool { return u.Name == email }); i >= 0 {
		user = r.users[i]
	}
	line.New = user.ID == 0
	role, name := cmp.Or(row.role(), user.Role), row.text(colName)
	scope, given := r.scope(row, line)
	switch {
	case !slices.Contains(auth.Roles, role) || role.TokenOnly():
		line.fault("give staff, manager or admin under Role")
	case given:
	case role.AlwaysAllSites():
		scope.All = true
	case line.New || user.Role.AlwaysAllSites():
		line.fault("give their sites under Site, or their region under Region, or write %q", allSites)
	default:
		scope = user.Scope
	}
	if len(line.Faults) > 0 {
		return nil
	}
	if differs(name, user.FullName) {
		line.set("Name", cmp.Or(user.FullName, "not given"), name)
	} else {
		name = user.FullName
	}
	line.set("Role", string(user.Role), string(role))
	if line.New || !sameScope(user.Scope, scope) {
		line.set("Sees", r.describe(user.Scope), r.describe(scope))
	}
	if line.New {
		link, err := r.Accounts.Invite(ctx, email, name, role, scope)
		r.plan.Links = append(r.plan.Links, link)
		return err
	}
	return r.changePerson(ctx, user, auth.Grant{Role: role, Scope: &scope, FullName: &name}, line)
}

func (r *run) changePerson(ctx context.Context, user auth.Account, grant auth.Grant, line *Line) error {
	if len(line.Changes) == 0 {
		return nil
	}
	if wider := !user.Covers(grant.Role, *grant.Scope); wider && user.LinkManager != "" {
		line.change("Their link came from %s, a manager; check that they are the one who uses this account", user.LinkManager)
	}
	if user.Role == auth.Admin && grant.Role != auth.Admin {
		if user.ID == r.UserID {
			return refusal.Invalid("a spreadsheet cannot take away your own admin role; do that on your own page under People")
		}
		tokens, err := r.Accounts.TokensMadeBy(ctx, user.Name)
		if err != nil {
			return err
		}
		if len(tokens) > 0 {
			line.change("Tokens that stop: %s", strings.Join(tokens, ", "))
		}
	}
	return r.Accounts.ChangeUser(ctx, user.Name, "", grant)
}

// scope reads a person's sites or regions. An empty cell never means all of them.
func (r *run) scope(row row, line *Line) (scope practice.Scope, given bool) {
	d, sites, regions := r.edit.Before, row.list(colSite), row.list(colRegion)
	if len(sites) > 0 && len(regions) > 0 {
		line.fault("give either sites or regions, not both")
	}
	for _, name := range sites {
		site, exists := findSite(d, name)
		switch word := strings.ToLower(name); {
		case len(sites) == 1 && (word == allSites || word == "all" && !exists):
			return practice.Scope{All: true}, true
		case exists:
			scope.Sites = append(scope.Sites, site.ID)
		case !r.failed[word]:
			_, err := d.SiteIDs([]string{name})
			_ = line.refuse(err) // It is always a refusal.
		}
	}
	for _, name := range regions {
		if one, err := d.RegionScope([]string{name}); err == nil {
			scope.Regions, scope.Sites = append(scope.Regions, one.Regions...), append(scope.Sites, one.Sites...)
		} else if !r.failed[strings.ToLower(name)] {
			line.fault("there is no region %.100q; put a site in it first", name)
		}
	}
	return scope, len(sites)+len(regions) > 0
}

// sameScope goes by the regions where there are any, since this file may have changed their sites.
func sameScope(a, b practice.Scope) bool {
	if len(a.Regions)+len(b.Regions) > 0 {
		a.Sites, b.Sites = nil, nil
	}
	return a.Includes(b) && b.Includes(a)
}

func (r *run) describe(scope practice.Scope) string {
	if scope.All {
		return allSites
	}
	if regions := r.edit.Before.RegionNames(scope); len(regions) > 0 {
		return "region " + strings.Join(regions, ", ")
	}
	var names []string
	for _, site := range r.edit.Before.InScope(scope) {
		names = append(names, site.Label())
	}
	return cmp.Or(strings.Join(names, ", "), "no sites")
}
