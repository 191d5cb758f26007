package people

import "callvault/web/templates"

// ReviewView is who and what can see which sites.
type ReviewView struct {
	Frame              templates.Frame
	Result             templates.FormResult
	TwoStep, AuditKept string // each completes "for"
	Site               templates.Choice
	ExportURL          string
	Groups             []ReviewGroup
}

// ReviewGroup is all of one kind. Without a UseLabel it has no such column.
type ReviewGroup struct {
	Kind, Title, StateLabel, UseLabel string
	Rows                              []ReviewRow
}

// ReviewRow is one person, token or recipient.
type ReviewRow struct {
	Name, Email, URL, Role, Sites, Note, LastUse string
	State                                        templates.Badge
}

// sees words a role. What is only sent something has none.
func (r ReviewRow) sees() string {
	switch r.Role {
	case "", "display":
		return "Totals only"
	case "metrics":
		return "Metrics only"
	default:
		return roleLabel(personRoles, r.Role)
	}
}

// TwoStepRuleView is the form that requires two-step sign-in.
type TwoStepRuleView struct {
	Frame      templates.Frame
	Result     templates.FormResult
	Roles      []TwoStepTick
	OwnLacking bool // the viewer has not set it up
	SignOn     SignOn
}

// TwoStepTick is one role, and how many of its people would have to set it up.
type TwoStepTick struct {
	Role    string
	Ticked  bool
	Lacking int
}
