package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/app"
	"callvault/internal/practice"
)

type userCommand struct {
	Add     userAdd     `cmd:"" help:"Add someone who can sign in."`
	List    userList    `cmd:"" help:"List the users."`
	Change  userChange  `cmd:"" help:"Change a user, keeping whatever is not given."`
	Recover userRecover `cmd:"" help:"Print a one-time link with which a locked-out user sets a new password."`
	Remove  userRemove  `cmd:"" help:"Remove a user, and end their sessions and the API tokens that they made."`
}

type userAdd struct {
	Email    string     `arg:"" help:"The e-mail address that they sign in with."`
	Role     auth.Role  `required:"" help:"admin, manager or staff."`
	Password string     `required:"" help:"8 to 256 characters, or @FILE."`
	Name     string     `help:"What colleagues see on their claims and notes."`
	Scope    scopeFlags `embed:""`
}

func (c userAdd) Run(ctx context.Context, s *settings) error {
	password, err := readSecret(c.Password)
	if err != nil {
		return err
	}
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error {
		scope, err := scopeOf(directory, c.Scope.Site, c.Scope.Group)
		if err != nil {
			return err
		}
		if err := d.Accounts.AddNamedUser(ctx, c.Email, c.Name, password, c.Role, scope); err != nil {
			return err
		}
		fmt.Printf("Added user %s (%s).\n", c.Email, c.Role)
		return nil
	})
}

type userChange struct {
	Email    string     `arg:"" help:"Their e-mail address."`
	Role     auth.Role  `help:"admin, manager or staff. A new role signs them out. An admin who is demoted loses the API tokens that they made."`
	Password *string    `help:"A new password, or @FILE. It signs them out."`
	Name     *string    `help:"What colleagues see on their claims and notes."`
	NewEmail *string    `name:"email" help:"A new address to sign in with. It signs them out."`
	Scope    grantFlags `embed:""`
}

func (c userChange) Run(ctx context.Context, s *settings) error {
	var password string
	if c.Password != nil {
		var err error
		if password, err = readSecret(*c.Password); err != nil {
			return err
		}
		// Otherwise an empty file would keep the old password and report success.
		if password == "" {
			return fmt.Errorf("the password is empty; choose one with %d to %d characters", auth.PasswordMin, auth.PasswordMax)
		}
	}
	if password == "" && c.Role == "" && c.Name == nil && c.NewEmail == nil && !c.Scope.given() {
		return errors.New("there is nothing to change; give --name, --email, --password, --role, --site, --group or --all-sites")
	}
	return s.change(ctx, func(d *app.Data) (string, error) {
		grant, err := c.Scope.grant(ctx, d, c.Role)
		if err != nil {
			return "", err
		}
		tokens, err := d.Accounts.TokensMadeBy(ctx, c.Email)
		if err != nil {
			return "", err
		}
		said := "Changed user " + c.Email + "."
		if c.Role != "" && c.Role != auth.Admin {
			said += stoppedTokens(tokens)
		}
		grant.FullName, grant.Email = c.Name, c.NewEmail
		return said, d.Accounts.ChangeUser(ctx, c.Email, password, grant)
	})
}

type userRecover struct {
	Email     string `arg:"" help:"Their e-mail address."`
	ResetTOTP bool   `name:"reset-totp" help:"Also turn off their two-step sign-in, for a lost phone or a lost encryption key."`
}

func (c userRecover) Run(ctx context.Context, s *settings) error {
	return s.withData(ctx, func(d *app.Data) error {
		if c.ResetTOTP {
			if err := d.Accounts.ResetTOTP(ctx, c.Email); err != nil {
				return err
			}
		}
		link, err := d.Accounts.Recover(ctx, c.Email)
		if err != nil {
			return err
		}
		fmt.Printf("Signed %s out everywhere, and forgot their failed sign-ins. This link sets a new password, once, until %s:\n%s\n",
			link.Email, link.ExpiresAt.Format("2 Jan 15:04 MST"), d.Public.JoinPath(link.Path()))
		if !c.ResetTOTP {
			fmt.Println("If it then asks for a code that they cannot give, run this again with --reset-totp.")
		}
		return nil
	})
}

type userRemove struct {
	Email string `arg:"" help:"Their e-mail address."`
}

func (c userRemove) Run(ctx context.Context, s *settings) error {
	return s.change(ctx, func(d *app.Data) (string, error) {
		tokens, err := d.Accounts.TokensMadeBy(ctx, c.Email)
		if err != nil {
			return "", err
		}
		invitees, err := d.Accounts.Invitees(ctx, c.Email)
		if err != nil {
			return "", err
		}
		return "Removed user " + c.Email + "." + stoppedTokens(tokens) + stayingInvitees(invitees), d.Accounts.RemoveUser(ctx, c.Email)
	})
}

func stayingInvitees(invitees []auth.Invitee) (lines string) {
	if len(invitees) > 0 {
		lines = "\nThese accounts came from their invitations, and stay. One could be their own, so remove any that you cannot vouch for:"
	}
	for _, invitee := range invitees {
		lines += "\n  " + invitee.Name
	}
	return lines
}

func stoppedTokens(names []string) (lines string) {
	for _, name := range names {
		lines += fmt.Sprintf("\nToken %q, which they made, has stopped. If a program needs it, \"callvault token add\" makes another.", name)
	}
	return lines
}

type userList struct{}

func (userList) Run(ctx context.Context, s *settings) error {
	return s.listAccounts(ctx, "USER", (*auth.Accounts).Users)
}

// scopeFlags are a new user's or token's sites. Split at commas, --site "" would
// be an empty list, and a script's unset variable would grant every site.
type scopeFlags struct {
	Site  []string `sep:"none" xor:"sites" help:"A site that may be seen. Repeat for more. Default: all sites, present and future."`
	Group []string `sep:"none" xor:"sites" placeholder:"REGION" help:"A region, whose sites may be seen for as long as they are in it. Repeat for more."`
}

// grantFlags change a user's or token's sites.
type grantFlags struct {
	Site     []string `sep:"none" xor:"sites" help:"A site that may be seen. Repeat for more. The list replaces the stored one."`
	Group    []string `sep:"none" xor:"sites" placeholder:"REGION" help:"A region, whose sites may be seen for as long as they are in it. Repeat for more. The list replaces the stored sites."`
	AllSites bool     `xor:"sites" help:"Allow all sites, present and future."`
}

func (f grantFlags) given() bool { return f.AllSites || len(f.Site)+len(f.Group) > 0 }

func (f grantFlags) grant(ctx context.Context, d *app.Data, role auth.Role) (auth.Grant, error) {
	if !f.given() {
		return auth.Grant{Role: role}, nil
	}
	directory, err := d.Directory(ctx)
	if err != nil {
		return auth.Grant{}, err
	}
	scope, err := scopeOf(directory, f.Site, f.Group)
	return auth.Grant{Role: role, Scope: &scope}, err
}

// scopeOf takes no sites and no regions to mean all of them.
func scopeOf(directory *practice.Directory, slugs, regions []string) (practice.Scope, error) {
	if len(regions) > 0 {
		return directory.RegionScope(regions)
	}
	ids, err := directory.SiteIDs(slugs)
	return practice.Scope{All: len(slugs) == 0, Sites: ids}, err
}

func (s *settings) listAccounts(ctx context.Context, heading string, list func(*auth.Accounts, context.Context) ([]auth.Account, error)) error {
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error {
		accounts, err := list(d.Accounts, ctx)
		if err != nil {
			return err
		}
		rows := [][]string{{heading, "ROLE", "SITES", "ADDED"}}
		named := slices.ContainsFunc(accounts, func(a auth.Account) bool { return a.FullName != "" })
		if named {
			rows[0] = append(rows[0], "NAME")
		}
		displays := slices.ContainsFunc(accounts, func(a auth.Account) bool { return a.Role == auth.Display })
		if displays {
			rows[0] = append(rows[0], "SHOWS")
		}
		tokens := heading == "TOKEN"
		if tokens {
			rows[0] = append(rows[0], "EXPIRES", "LAST USE")
		}
		for _, account := range accounts {
			sites := cmp.Or(slugList(directory, account.Scope.Sites), "no sites")
			if regions := directory.RegionNames(account.Scope); len(regions) > 0 {
				sites = "region " + strings.Join(regions, ", ") + " (" + sites + ")"
			}
			if account.Scope.All {
				sites = "all sites"
			}
			row := []string{account.Name, string(account.Role), sites, account.CreatedAt.Format(time.DateOnly)}
			if named {
				row = append(row, account.FullName)
			}
			if account.Role == auth.Display {
				row = append(row, auth.JoinFigures(account.Figures))
			} else if displays {
				row = append(row, "-")
			}
			if tokens {
				row = append(row, dateOr(account.ExpiresAt, "never"), dateOr(account.UsedAt, "-"))
			}
			rows = append(rows, row)
		}
		return printTable(rows)
	})
}

func slugList(directory *practice.Directory, ids []int32) string {
	var slugs []string
	for _, id := range ids {
		slugs = append(slugs, directory.Site(id).Slug)
	}
	return strings.Join(slugs, ", ")
}

func dateOr(t *time.Time, otherwise string) string {
	if t == nil {
		return otherwise
	}
	return t.Format(time.DateOnly)
}
