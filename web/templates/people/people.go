// Package people draws signing in, accounts, tokens and the audit log.
package people

import (
	"fmt"
	"image"
	"strings"
	"time"

	"callvault/web/templates"
	settingspages "callvault/web/templates/settings"
)

// GrantFields is the role and the sites in a form.
type GrantFields struct {
	// These two leave out what a manager cannot give.
	StaffOnly, OwnSitesOnly bool

	Role     string
	AllSites bool
	Regions  []RegionTick
	Sites    []templates.SiteTick
}

// RegionTick is a region that access can follow.
type RegionTick struct {
	Name   string
	Ticked bool
}

// roleChoice is a role as a form offers it.
type roleChoice struct{ value, label, meaning string }

var (
	personRoles = []roleChoice{
		{"staff", "Staff", "The board, call-backs and today’s calls."},
		{"manager", "Manager", "Also history, reports, exports, and their sites’ hours, names and staff."},
		{"admin", "Admin", "Everything, always at every site."},
	}
	tokenRoles = []roleChoice{
		{"display", "Display link", "A wallboard of totals, with no numbers or names."},
		{"staff", "Staff token", "Live figures, call-backs and today’s calls."},
		{"manager", "Manager token", "Also history, reports and exports."},
		{"metrics", "Metrics token", "For Prometheus: the metrics of every site, and nothing else."},
		{"admin", "Admin token", "Everything, always at every site."},
	}
)

func roleLabel(roles []roleChoice, value string) string {
	for _, role := range roles {
		if role.value == value {
			return role.label
		}
	}
	return value
}

// ShownSecret is a secret on the one page that ever shows it. Without a Secret nothing is drawn.
type ShownSecret struct {
	Title, Label, Secret, Advice string
}

// ListView is everyone who signs in, and the form that invites one more.
type ListView struct {
	Frame       templates.Frame
	Checklist   settingspages.Checklist
	Result      templates.FormResult
	People      []PersonRow
	Link        ShownSecret
	Email, Name string
	Grant       GrantFields
}

// PersonRow is one user.
type PersonRow struct {
	URL, Email, Role, Sites string
	Name                    string // empty if they have given none
	Own                     bool   // it is the viewer
	SignIn                  templates.Badge
	TwoStepRequired         bool
	LastSeen, LinkUntil     string
	Identity                *IdentityView // set if they sign in with a work account
}

// PersonView is what an admin or a manager can change about one user.
type PersonView struct {
	PersonRow
	Frame            templates.Frame
	Result           templates.FormResult
	Grant            GrantFields
	Invited, HasTOTP bool
	AuditURL         string
	NewEmail         string   // as typed
	LinkManager      string   // who made their latest link, if a manager did
	Tokens           []string // that stop if they are no longer an admin
	Invitees         int      // how many accounts they let in
}

// ConfirmView asks before something that cannot be undone.
type ConfirmView struct {
	Frame                             templates.Frame
	Result                            templates.FormResult
	Tab                               templates.SettingsTab // empty on someone's own account
	Question, Effect, Button, BackURL string
	Danger                            bool
	NeedsProof                        bool     // the password and a code
	Tokens                            []string // that will stop
	Invitees                          []InviteeTick
	// With a ChoiceName, the answer includes one of a list.
	ChoiceLabel, ChoiceName string
	Choice                  templates.Choice
}

// InviteeTick is someone who can be removed together with the person who let them in.
type InviteeTick struct {
	PersonRow
	ID, Through string
	Tokens      []string // that would stop
	Ticked      bool
}

// TokensView is the display links and API tokens, and the form that makes one.
type TokensView struct {
	Frame   templates.Frame
	Result  templates.FormResult
	Tokens  []TokenRow
	Made    ShownSecret
	Name    string
	Grant   GrantFields
	Figures []FigureTick
	Term    templates.Choice
}

// FigureTick is a figure that a display link may show.
type FigureTick struct {
	Value, Label string
	Ticked       bool
}

// TokenRow is one display link or API token.
type TokenRow struct {
	Name, Role, Sites, Made, Maker, Shows, RevokeURL string
	LastUse, RenewURL                                string
	Expiry                                           templates.Badge
}

// AccountView is someone's own account.
type AccountView struct {
	PersonRow
	Frame            templates.Frame
	Result           templates.FormResult
	HasTOTP, KeyLost bool
	RecoveryCodes    int
	SignOn           SignOn
	Summary          *SummaryMailView // nil for staff
}

// EnrolView hands a secret to an authenticator app.
type EnrolView struct {
	Frame  templates.Frame
	Result templates.FormResult
	Secret string
	QR     image.Image // one pixel for each module
	Moving bool        // from an app that they have
}

func (v EnrolView) action() string {
	if v.Moving {
		return "/account/totp/move"
	}
	return "/account/totp"
}

// qrMargin is the blank border that a scanner needs, in modules.
const qrMargin = 4

func qrBox(code image.Image) string {
	side := code.Bounds().Dx() + 2*qrMargin
	return fmt.Sprintf("0 0 %d %d", side, side)
}

// qrPath draws the code inside the page, since the content policy allows no data: image.
func qrPath(code image.Image) string {
	var path strings.Builder
	for y := range code.Bounds().Dy() {
		for x := range code.Bounds().Dx() {
			if red, _, _, _ := code.At(x, y).RGBA(); red == 0 {
				fmt.Fprintf(&path, "M%d %dh1v1h-1z", x+qrMargin, y+qrMargin)
			}
		}
	}
	return path.String()
}

// inFours spaces a secret out for typing.
func inFours(secret string) string {
	var groups []string
	for ; len(secret) > 4; secret = secret[4:] {
		groups = append(groups, secret[:4])
	}
	return strings.Join(append(groups, secret), " ")
}

// AuditView is one page of the audit log.
type AuditView struct {
	Frame                  templates.Frame
	Zone                   string
	Person, Action, Result templates.Choice
	Text, From, To         string
	Filtered               bool
	Rows                   []AuditRow
	NewestURL, OlderURL    string
	Kept, ExportURL        string
}

// AuditRow is one line of the audit log.
type AuditRow struct {
	Day, Time, Actor, Via, Address, Action, Detail string
	Result                                         templates.Badge
}

func outsideSections(f templates.Frame) templates.Frame {
	f.Section = ""
	return f
}

// LoginView is the sign-in form.
type LoginView struct {
	Email string
	Name  string // where a new user is asked for it
	Error string
	Next  string // where to go afterwards
	// NoUsers means that the first admin has not been created.
	NoUsers bool
	SignOn  SignOn
}

// UnlockView is the form on a locked screen.
type UnlockView struct {
	Whose string // the person whose password it takes
	After time.Duration
	Next  string // where to go afterwards
	Error string
	// Provider is set for someone who has no password. They unlock there, or ByCode.
	Provider string
	ByCode   bool
}
